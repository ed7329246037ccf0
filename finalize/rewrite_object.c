/* Applying patches to an ELF file. Nothing moves but a note section that outgrows its place. */
#include "finalize/rewrite.h"

#define STORE_FIELD(start, type, field, value) \
    store_le((start) + offsetof(type, field), sizeof(((type *)NULL)->field), value)

static void patch_descriptor(uint8_t *file, const struct patch *patch)
{
    const struct symbol *symbol = patch->kernel->symbol;
    const struct field_layout *layout = &descriptor_fields[patch->key];
    uint8_t *word = file + symbol->section->offset + (symbol->address - symbol->section->address) +
                    layout->offset;
    uint64_t mask = ((UINT64_C(1) << layout->width) - 1) << layout->shift;
    store_le(word, 4, (load_le(word, 4) & ~mask) | (patch->new_value << layout->shift & mask));
}

/* Weak, so that every object may define it; hidden, so that lld takes it for a constant. */
static void patch_symbol(uint8_t *file, const struct elf *elf, const struct patch *patch)
{
    const struct symbol *symbol = patch->symbol;
    uint8_t *entry = file + elf->symbol_table->offset +
                     (size_t)(symbol - elf->symbols.items) * sizeof(Elf64_Sym);
    unsigned binding = symbol->binding == STB_LOCAL ? STB_LOCAL : STB_WEAK;
    STORE_FIELD(entry, Elf64_Sym, st_info, ELF64_ST_INFO(binding, STT_OBJECT));
    STORE_FIELD(entry, Elf64_Sym, st_other, STV_HIDDEN);
    STORE_FIELD(entry, Elf64_Sym, st_shndx, SHN_ABS);
    STORE_FIELD(entry, Elf64_Sym, st_value, patch->new_value);
}

static void patch_relocation(uint8_t *file, const struct patch *patch)
{
    const struct section *table = patch->relocation->table;
    uint8_t *entry = file + table->offset + patch->relocation->index * table->entry_size;
    store_le(entry + offsetof(Elf64_Rel, r_info), 4, patch->new_value);
}

static void replace_section(struct arena *arena, byte_buffer *file, const struct elf *elf,
                            const struct section *section, struct bytes contents)
{
    uint64_t offset = section->offset;
    memset(file->items + offset, 0, section->size);
    if (contents.size <= section->size) {
        memcpy(file->items + offset, contents.data, contents.size);
    } else {
        buffer_pad(arena, file, sizeof(Elf64_Xword));
        offset = file->count;
        buffer_append(arena, file, contents);
    }
    uint8_t *header = file->items + elf->header.e_shoff + section->index * sizeof(Elf64_Shdr);
    STORE_FIELD(header, Elf64_Shdr, sh_offset, offset);
    STORE_FIELD(header, Elf64_Shdr, sh_size, contents.size);
}

/* Two sections over the same bytes give each note twice. */
static bool overlap(splice_list notes)
{
    for (size_t i = 1; i < notes.count; i++)
        if (notes.items[i].removed.data <
            notes.items[i - 1].removed.data + notes.items[i - 1].removed.size)
            return true;
    return false;
}

static struct error *patch_notes(struct arena *arena, byte_buffer *file,
                                 const struct code_object *object, patch_list patches)
{
    splice_list notes = rewrite_notes(arena, object, patches);
    if (overlap(notes))
        return error_new("its note sections overlap");
    FOR_EACH (section, object->elf.sections) {
        splice_list own = splices_within(notes, section->bytes);
        if (section->type != SHT_NOTE || own.count == 0)
            continue;
        if (section->relocations.count)
            return error_new("%s has relocations, so its notes cannot be resized", section->name);
        replace_section(arena, file, &object->elf, section,
                        buffer_bytes(splices_apply(arena, own, section->bytes)));
    }
    return NULL;
}

struct error *rewrite_object(struct arena *arena, const struct code_object *object,
                             patch_list patches, struct bytes *result)
{
    byte_buffer file = {0};
    buffer_append(arena, &file, object->elf.bytes);
    FOR_EACH (patch, patches) {
        if (patch->kind == PATCH_DESCRIPTOR)
            patch_descriptor(file.items, patch);
        else if (patch->kind == PATCH_SYMBOL)
            patch_symbol(file.items, &object->elf, patch);
        else if (patch->kind == PATCH_RELOCATION)
            patch_relocation(file.items, patch);
    }
    struct error *err = patch_notes(arena, &file, object, patches);
    *result = buffer_bytes(file);
    return error_wrap(err, "%s", object->name);
}
