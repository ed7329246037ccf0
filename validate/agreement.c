/* A kernel's descriptor against its metadata. Runtimes take some figures from each. */
#include "base/numbers.h"
#include "validate/validate.h"

static void report(struct check *check, const struct unit_kernel *kernel, enum kernel_key key,
                   uint64_t granted, const struct need *need)
{
    uint64_t declared = kernel->kernel->metadata->values[key].number;
    bool fits =
        need && need_is_bounded(need) && need->figure[AT_MOST] <= min_u64(declared, granted);
    struct finding *finding = check_report_kernel(
        check, RULE_DESCRIPTOR_METADATA_MISMATCH, kernel->kernel,
        "has %.*s %" PRIu64 " in its metadata but %" PRIu64 " in its descriptor%s",
        BYTES_ARG(kernel_keys[key].name), declared, granted,
        fits ? "; its code fits the smaller figure" : "");
    finding->severity = fits ? SEVERITY_WARNING : SEVERITY_ERROR;
    finding->fix = "correct whichever of the two is wrong, or rebuild the kernel";
}

/* A cap on occupancy makes the descriptor grant more than the metadata counts, which is fine. */
static void require_granted(struct check *check, const struct unit_kernel *kernel,
                            enum kernel_key key, uint64_t granted, enum resource resource)
{
    if (kernel->kernel->metadata->values[key].number > granted)
        report(check, kernel, key, granted, &kernel->needs.of[resource]);
}

static void require_equal(struct check *check, const struct unit_kernel *kernel,
                          enum kernel_key key, uint64_t granted, const struct need *need)
{
    const struct kernel_metadata *metadata = kernel->kernel->metadata;
    if (metadata_has(metadata->keys, key) && metadata->values[key].number != granted)
        report(check, kernel, key, granted, need);
}

static void compare_registers(struct check *check, const struct unit_kernel *kernel)
{
    const struct grant *grant = &kernel->kernel->grant;
    size_t earlier = check->findings->all.count;
    if (!grant->has_dynamic_vgprs)
        require_granted(check, kernel, KERNEL_VGPR_COUNT, grant->figures.vgprs, RESOURCE_VGPR);
    if (check->findings->all.count == earlier)
        require_granted(check, kernel, KERNEL_AGPR_COUNT, grant->figures.agprs, RESOURCE_AGPR);
    require_granted(check, kernel, KERNEL_SGPR_COUNT, grant->figures.sgprs, RESOURCE_SGPR);
}

void validate_agreement(struct check *check, const struct unit_kernel *kernel)
{
    if (!kernel->kernel->metadata)
        return;
    const struct target *target = &kernel->member->object->target;
    const struct hardware *hardware = target_hardware(target);
    const struct descriptor *descriptor = &kernel->kernel->descriptor;
    const struct grant *grant = &kernel->kernel->grant;
    if (hardware) {
        compare_registers(check, kernel);
        require_equal(check, kernel, KERNEL_WAVEFRONT_SIZE, grant->wave_size, NULL);
    }
    require_equal(check, kernel, KERNEL_PRIVATE_SEGMENT_FIXED_SIZE, grant->figures.stack_bytes,
                  &kernel->needs.of[RESOURCE_STACK]);
    require_equal(check, kernel, KERNEL_GROUP_SEGMENT_FIXED_SIZE, grant->figures.lds_bytes, NULL);
    uint32_t kernarg_size = descriptor_get(descriptor, FIELD_KERNARG_SIZE);
    if (kernarg_size)
        require_equal(check, kernel, KERNEL_KERNARG_SEGMENT_SIZE, kernarg_size, NULL);
    /* Before V5, compilers set the key in the metadata though the descriptor has no such bit. */
    if (target->code_object_version >= 5)
        require_equal(check, kernel, KERNEL_USES_DYNAMIC_STACK, grant->figures.has_dynamic_stack,
                      NULL);
    if (descriptor_has_field(hardware, FIELD_WORKGROUP_PROCESSOR_MODE))
        require_equal(check, kernel, KERNEL_WORKGROUP_PROCESSOR_MODE,
                      descriptor_get(descriptor, FIELD_WORKGROUP_PROCESSOR_MODE), NULL);
}
