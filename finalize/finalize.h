/* Making one link right, in memory: plan the patches, apply them, and check the result. */
#pragma once

#include "base/error.h"
#include "finalize/splice.h"
#include "validate/check.h"

struct finalizer {
    const struct read_options *read;
    const struct check_options *check;
    bool lds_is_argument; /* the user vouches for the callees that `lds-unknown` is about */

    struct arena *arena;
    splice_list objects; /* each object that changed, and its patched copy */
    size_t kernel_count;
    struct findings findings; /* about the patched link; an error refuses it */
};

/* Adds to the finalizer's objects and findings. */
struct error *finalize_link(struct finalizer *finalizer, const struct unit_plan *plan);
