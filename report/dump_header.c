#include "report/dump.h"

void dump_header(json_t *into, const struct code_object *object)
{
    SCOPED(arena_release) struct arena scratch = {0};
    const struct target *target = &object->target;
    json_t *header = value_set(into, "header", json_object());
    value_set(header, "type",
              json_string(elf_is_relocatable(&object->elf) ? "relocatable" : "linked"));
    value_set(header, "os", json_string(target_os_name(target)));
    value_set(header, "os_abi", value_number(target->os));
    value_set(header, "abi_version", value_number(target->abi_version));
    if (target->code_object_version)
        value_set(header, "code_object_version", value_number(target->code_object_version));
    value_set(header, "flags", value_printf("0x%x", object->elf.header.e_flags));
    value_set(header, "processor", value_string(target_processor_name(target, &scratch)));
    value_set(header, "xnack", json_string(feature_name(target->xnack)));
    value_set(header, "sramecc", json_string(feature_name(target->sramecc)));
    value_set(header, "generic_version", value_number(target->generic_version));
    value_set(header, "target", value_string(target_id(target, &scratch)));
}
