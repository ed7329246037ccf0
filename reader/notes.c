#include "reader/notes.h"

#include "base/numbers.h"
#include "reader/code_object.h"

/* The last note's padding may be missing. */
static void skip_padding(struct cursor *c)
{
    if (!c->overrun)
        c->pos = min_u64(round_up(c->pos, 4), c->bytes.size);
}

static bool read_note(struct cursor *c, struct note *note)
{
    size_t start = c->pos;
    uint64_t owner_size = cursor_le(c, 4);
    uint64_t contents_size = cursor_le(c, 4);
    note->type = (uint32_t)cursor_le(c, 4);
    note->owner = bytes_until_nul(cursor_take(c, owner_size));
    skip_padding(c);
    note->contents = cursor_take(c, contents_size);
    skip_padding(c);
    note->record = bytes_slice(c->bytes, start, c->pos - start);
    return !c->overrun;
}

static void read_section(struct code_object *object, const struct section *section)
{
    struct cursor c = cursor_at(section->bytes, 0);
    while (cursor_has_more(&c)) {
        struct note note = {.section = section};
        if (!read_note(&c, &note)) {
            code_object_defect(object, DEFECT_NOTE,
                               "%s: the note at offset %#zx runs past the end of its section",
                               section->name, elf_offset_of(&object->elf, note.record.data));
            return;
        }
        *LIST_PUSH(&object->arena, object->notes) = note;
    }
}

void notes_read(struct code_object *object)
{
    FOR_EACH (section, object->elf.sections)
        if (section->type == SHT_NOTE)
            read_section(object, section);
}
