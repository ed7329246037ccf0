#include "reader/descriptor.h"

#include "base/numbers.h"

/* A set of designs has a bit for each family, and one for those with unified AGPRs. */
#define ONLY(family) (1 << FAMILY_##family)
#define BETWEEN(first, last) (2 * ONLY(last) - ONLY(first))
#define FROM(first) BETWEEN(first, GFX13)
enum { ALL = FROM(GFX6), UNIFIED = 1 << 15 };

const struct field_layout descriptor_fields[] = {
#define FIELD(id, name, offset, shift, width, where) {name, offset, shift, width, where},
#include "reader/descriptor_fields.inc"
#undef FIELD
};

bool descriptor_has_field(const struct hardware *hardware, enum descriptor_field field)
{
    unsigned designs = descriptor_fields[field].designs;
    if (!hardware)
        return designs == ALL;
    return (designs >> hardware->family & 1) ||
           ((designs & UNIFIED) && hardware->agprs == AGPRS_UNIFIED);
}

uint32_t descriptor_get(const struct descriptor *descriptor, enum descriptor_field field)
{
    const struct field_layout *layout = &descriptor_fields[field];
    uint64_t word = load_le(descriptor->bytes + layout->offset, 4);
    return (uint32_t)(word >> layout->shift & ((UINT64_C(1) << layout->width) - 1));
}

static bool is_enabled(const struct descriptor *descriptor, const struct hardware *hardware,
                       enum descriptor_field field)
{
    return descriptor_has_field(hardware, field) && descriptor_get(descriptor, field);
}

static uint64_t granted_sgprs(const struct descriptor *descriptor, const struct hardware *hardware)
{
    if (hardware->family >= FAMILY_GFX10)
        return 128;
    /* The field counts in eights, but gfx8 and gfx9 hand out SGPRs in sixteens. */
    uint64_t stated = 8 * (descriptor_get(descriptor, FIELD_SGPR_BLOCKS) + UINT64_C(1));
    return hardware->family >= FAMILY_GFX8 ? round_up(stated, 16) : stated;
}

static void grant_registers(struct grant *grant, const struct descriptor *descriptor,
                            const struct hardware *hardware)
{
    uint64_t vgprs = (descriptor_get(descriptor, FIELD_VGPR_BLOCKS) + UINT64_C(1)) *
                     hardware_vgpr_block(hardware, grant->wave_size);
    grant->figures.vgprs = grant->arch_vgprs = vgprs;
    if (hardware->agprs == AGPRS_SEPARATE)
        grant->figures.agprs = vgprs;
    if (hardware->agprs == AGPRS_UNIFIED) {
        uint64_t accum_offset = 4 * (descriptor_get(descriptor, FIELD_ACCUM_OFFSET) + UINT64_C(1));
        grant->arch_vgprs = min_u64(accum_offset, vgprs);
        grant->figures.agprs = vgprs - grant->arch_vgprs;
    }
    grant->figures.sgprs = granted_sgprs(descriptor, hardware);
    grant->has_dynamic_vgprs = is_enabled(descriptor, hardware, FIELD_DYNAMIC_VGPR) ||
                               is_enabled(descriptor, hardware, FIELD_DYNAMIC_VGPR_GFX125);
}

struct grant descriptor_grant(const struct descriptor *descriptor, const struct hardware *hardware)
{
    bool asks_wave32 = descriptor_get(descriptor, FIELD_WAVEFRONT_SIZE32);
    struct grant grant = {
        .figures.stack_bytes = descriptor_get(descriptor, FIELD_PRIVATE_SEGMENT_FIXED_SIZE),
        .figures.lds_bytes = descriptor_get(descriptor, FIELD_GROUP_SEGMENT_FIXED_SIZE),
        .figures.has_dynamic_stack = descriptor_get(descriptor, FIELD_USES_DYNAMIC_STACK),
        .wave_size = asks_wave32 ? 32 : 64,
    };
    if (!hardware)
        return grant;
    if (hardware->has_wave32 != hardware->has_wave64)
        grant.wave_size = hardware->has_wave32 ? 32 : 64;
    grant_registers(&grant, descriptor, hardware);
    return grant;
}
