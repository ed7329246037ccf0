/* The metadata note. */
#include "base/numbers.h"
#include "validate/validate.h"

static void kernarg_out_of_bounds(struct check *check, const struct kernel *kernel)
{
    const struct kernel_metadata *metadata = kernel->metadata;
    uint64_t segment_size = metadata->values[KERNEL_KERNARG_SEGMENT_SIZE].number;
    if (!metadata_has(metadata->keys, KERNEL_KERNARG_SEGMENT_SIZE) ||
        metadata->arguments->end <= segment_size)
        return;
    FOR_EACH (argument, metadata->arguments->all) {
        uint64_t offset = argument->values[ARGUMENT_OFFSET].number;
        uint64_t size = argument->values[ARGUMENT_SIZE].number;
        if (add_saturating(offset, size) <= segment_size)
            continue;
        check_report_kernel(check, RULE_KERNARG_OUT_OF_BOUNDS, kernel,
                            "has argument %td (%" PRIu64 " bytes at offset %" PRIu64
                            ") past the end of its %" PRIu64 "-byte kernarg segment",
                            argument - metadata->arguments->all.items, size, offset, segment_size)
            ->fix =
            check_text(check, "raise .kernarg_segment_size to %" PRIu64, metadata->arguments->end);
        return;
    }
}

void validate_metadata(struct check *check, const struct code_object *object)
{
    FOR_EACH (kernel, object->kernels)
        if (kernel->metadata)
            kernarg_out_of_bounds(check, kernel);
}
