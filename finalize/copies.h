/*
 * All that describes one kernel in a link. A weak kernel may be defined in many objects, and the
 * linked file keeps the metadata of them all, so a runtime may read any.
 */
#pragma once

#include "callgraph/unit.h"

/* One of `kernel` and `entry` is set. */
struct copy {
    const struct member *member;
    const struct kernel *kernel;
    const struct kernel_metadata *entry;
};

typedef LIST(struct copy) copy_list;

/* A list for each of the unit's kernels. */
copy_list *copies_find(const struct unit *unit, struct arena *arena);
