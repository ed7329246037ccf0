#include "report/dump.h"

static json_t *describe(const struct kernel *kernel)
{
    SCOPED(arena_release) struct arena scratch = {0};
    const struct elf *elf = &kernel->object->elf;
    const struct hardware *hardware = target_hardware(&kernel->object->target);
    json_t *entry = json_object();
    value_set(entry, "kernel", value_string(kernel->name));
    value_set(entry, "address",
              value_string(elf_describe_address(elf, kernel->symbol->address, &scratch)));
    value_set(entry, "entry", value_string(elf_describe_address(elf, kernel->entry, &scratch)));
    if (kernel->has_old_header)
        value_set(entry, "from_old_header", json_true());
    value_set(entry, "wave_size", value_number(kernel->grant.wave_size));
    value_set(entry, "allocated",
              json_pack("{s:o, s:o, s:o}", "vgpr", value_number(kernel->grant.figures.vgprs),
                        "agpr", value_number(kernel->grant.figures.agprs), "sgpr",
                        value_number(kernel->grant.figures.sgprs)));
    json_t *fields = value_set(entry, "fields", json_object());
    for (enum descriptor_field field = 0; field < FIELD_COUNT; field++)
        if (descriptor_has_field(hardware, field))
            value_set(fields, descriptor_fields[field].name,
                      value_number(descriptor_get(&kernel->descriptor, field)));
    return entry;
}

void dump_descriptors(json_t *into, const struct code_object *object)
{
    json_t *descriptors = value_set(into, "descriptors", json_array());
    FOR_EACH (kernel, object->kernels)
        value_append(descriptors, describe(kernel));
}
