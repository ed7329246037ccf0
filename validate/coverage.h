/* Whether fat binaries have code for the GPUs that they should serve. */
#pragma once

#include "reader/container/contents.h"
#include "validate/check.h"

/* What is remembered from one batch of files to the next. A zeroed one has seen nothing. */
struct coverage {
    struct arena arena;
    bool has_fat_binary;
    struct bundle loose; /* an entry for each target among the code objects outside fat binaries */
    struct name_map loose_targets;
};

/* The deferred images of `contents` must have been opened. */
void validate_coverage(struct check *check, struct coverage *coverage,
                       const struct contents *contents);

/* Call it after the last batch. It releases `coverage`. */
void validate_coverage_finish(struct check *check, struct coverage *coverage);
