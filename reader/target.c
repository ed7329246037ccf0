#include "reader/target.h"

/* Before V4 a feature is one bit, and a set bit stands for "on" and "any" alike. */
static enum feature feature_from_bit(const struct processor *processor, unsigned feature, bool bit)
{
    if (bit)
        return FEATURE_ON;
    return processor && (processor->features & feature) ? FEATURE_OFF : FEATURE_UNSUPPORTED;
}

struct target target_from_header(const Elf64_Ehdr *header)
{
    uint32_t flags = header->e_flags;
    struct target target = {
        .processor = processor_by_mach(flags & 0xff),
        .mach = flags & 0xff,
        .os = header->e_ident[EI_OSABI],
        .abi_version = header->e_ident[EI_ABIVERSION],
    };
    if (target.os == OS_HSA)
        target.code_object_version = target.abi_version + 2;
    if (target.code_object_version >= 4) {
        target.xnack = (enum feature)(flags >> 8 & 3);
        target.sramecc = (enum feature)(flags >> 10 & 3);
    } else {
        target.xnack = feature_from_bit(target.processor, PROCESSOR_HAS_XNACK, flags & 0x100);
        target.sramecc = feature_from_bit(target.processor, PROCESSOR_HAS_SRAMECC, flags & 0x200);
    }
    if (target.code_object_version >= 6)
        target.generic_version = flags >> 24;
    return target;
}

const char *target_processor_name(const struct target *target, struct arena *arena)
{
    return target->processor ? target->processor->name
                             : arena_printf(arena, "unknown-0x%02x", target->mach);
}

const char *target_id(const struct target *target, struct arena *arena)
{
    static const char *const sramecc[] = {"", "", ":sramecc-", ":sramecc+"};
    static const char *const xnack[] = {"", "", ":xnack-", ":xnack+"};
    return arena_printf(arena, "%s%s%s", target_processor_name(target, arena),
                        sramecc[target->sramecc], xnack[target->xnack]);
}

const char *feature_name(enum feature feature)
{
    static const char *const names[] = {"unsupported", "any", "off", "on"};
    return names[feature];
}
