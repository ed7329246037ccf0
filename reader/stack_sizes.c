#include "reader/stack_sizes.h"

#include <inttypes.h>

#include "reader/code_object.h"

static void read_section(struct code_object *object, const struct section *section)
{
    struct cursor c = cursor_at(section->bytes, 0);
    while (cursor_has_more(&c)) {
        size_t start = c.pos;
        cursor_take(&c, 8);
        uint64_t frame_bytes = cursor_uleb128(&c);
        struct reference function;
        /* A linker leaves a null address for a function that it discarded. */
        if (c.overrun)
            code_object_defect(object, DEFECT_STACK_SIZES,
                               ".stack_sizes: the entry at offset %#" PRIx64 " is cut short",
                               section->offset + start);
        else if (elf_read_pointer(&object->elf, section, start, &function))
            *LIST_PUSH(&object->arena, object->stack_sizes) =
                (struct stack_size){function.address, frame_bytes};
    }
}

void stack_sizes_read(struct code_object *object)
{
    FOR_EACH (section, object->elf.sections)
        if (section_is_stack_sizes(section))
            read_section(object, section);
}

void stack_sizes_apply(struct code_object *object)
{
    FOR_EACH (entry, object->stack_sizes) {
        struct function *function = function_at(object, entry->address);
        if (function && function->address == entry->address)
            function->stack_size = &entry->frame_bytes;
    }
}
