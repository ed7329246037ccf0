#include "report/dump.h"

#include "base/numbers.h"

const struct dump dumps[] = {
    {"header", "the ELF header and target", .of_object = dump_header},
    {"metadata", "the notes", .of_object = dump_metadata},
    {"descriptors", "each kernel descriptor's fields", .of_object = dump_descriptors},
    {"info", ".amdgpu.info, .stack_sizes and .llvm.callgraph", .of_object = dump_info},
    {"callgraph", "each function's own figures and calls", .of_unit = dump_callgraph},
    {"lds", "the layout of LDS and named barriers", .of_unit = dump_lds},
    {"init", "constructors and destructors, in the order they run", .of_unit = dump_init},
    {"bundles", "the entries of fat binaries, and totals per target", .of_files = dump_bundles},
    {"layout", "host files: sections, and the headroom of 32-bit relocations",
     .of_files = dump_layout},
    {"patches", "what finalize would change, and why", .of_unit = dump_patches},
};

const size_t dump_count = COUNT_OF(dumps);

static void add_object_dumps(json_t *into, uint32_t chosen, const struct code_object *object)
{
    value_set(into, "name", value_string(object->name));
    for (size_t i = 0; i < dump_count; i++)
        if ((chosen >> i & 1) && dumps[i].of_object)
            dumps[i].of_object(into, object);
}

void dumps_add(json_t *into, uint32_t chosen, struct unit *unit)
{
    bool has_object_dumps = false;
    for (size_t i = 0; i < dump_count; i++)
        has_object_dumps |= (chosen >> i & 1) && dumps[i].of_object;
    json_t *objects = has_object_dumps ? value_set(into, "objects", json_array()) : NULL;
    for (size_t i = 0; objects && i < unit->members.count; i++)
        add_object_dumps(value_append(objects, json_object()), chosen,
                         unit->members.items[i].object);
    for (size_t i = 0; i < dump_count; i++)
        if ((chosen >> i & 1) && dumps[i].of_unit)
            dumps[i].of_unit(into, unit);
}

void dumps_add_files(json_t *into, uint32_t chosen, const struct contents *contents)
{
    for (size_t i = 0; i < dump_count; i++)
        if ((chosen >> i & 1) && dumps[i].of_files)
            dumps[i].of_files(into, contents);
}

bool dumps_describe_units(uint32_t chosen)
{
    for (size_t i = 0; i < dump_count; i++)
        if ((chosen >> i & 1) && !dumps[i].of_files)
            return true;
    return false;
}
