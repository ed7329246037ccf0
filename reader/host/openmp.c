/*
 * The records that pair an OpenMP image with its entry table.
 *
 * A __tgt_device_image is four pointers: the bounds of the image, then those of the table. It has
 * no section or symbol of its own, so it is found by the pointer to the table. That works for any
 * host architecture.
 */
#include "reader/host/registration.h"

enum { WORD = 8, TABLE_START_OFFSET = 16, TABLE_END_OFFSET = 24 };

struct search {
    const struct elf *elf;
    entry_table_list tables;
    struct arena *arena;
    openmp_image_list found;
};

/* `table_pointer` is the address of a word that leads to `target`. */
static void try_record(struct search *search, uint64_t table_pointer, uint64_t target)
{
    const struct elf *elf = search->elf;
    const struct entry_table *table = entry_table_at(search->tables, target);
    uint64_t record = table_pointer - TABLE_START_OFFSET;
    const struct section *section = table ? elf_section_at(elf, record) : NULL;
    if (!section)
        return;
    uint64_t offset = record - section->address;
    struct reference start;
    struct reference end;
    struct reference table_end;
    if (!elf_read_pointer(elf, section, offset, &start) ||
        !elf_read_pointer(elf, section, offset + WORD, &end) ||
        !elf_read_pointer(elf, section, offset + TABLE_END_OFFSET, &table_end) ||
        table_end.address != table->address + table->section->size)
        return;
    struct bytes rest = elf_bytes_at(elf, start.address);
    if (start.address < end.address && end.address - start.address <= rest.size)
        *LIST_PUSH(search->arena, search->found) =
            (struct openmp_image){bytes_slice(rest, 0, end.address - start.address), table};
}

/* An executable at a fixed address, or one with packed relocations, holds the values in place. */
static void search_contents(struct search *search, const char *name)
{
    const struct section *section = elf_section_named(search->elf, name);
    if (!section)
        return;
    for (uint64_t offset = -section->address % WORD; bytes_contain(section->bytes, offset, WORD);
         offset += WORD) {
        uint64_t word = load_le(section->bytes.data + offset, WORD);
        if (word >= search->tables.items[0].address &&
            word <= search->tables.items[search->tables.count - 1].address)
            try_record(search, section->address + offset, word);
    }
}

openmp_image_list openmp_images_read(const struct elf *elf, entry_table_list tables,
                                     struct arena *arena)
{
    struct search search = {elf, tables, arena, {0}};
    bool has_entries = false;
    FOR_EACH (table, tables)
        has_entries |= table->openmp.count > 0;
    if (!has_entries || elf_is_relocatable(elf))
        return search.found;
    FOR_EACH (relocation, elf->dynamic_relocations)
        try_record(&search, relocation->address, relocation_target(relocation, 0).address);
    if (search.found.count == 0)
        search_contents(&search, ".data.rel.ro");
    if (search.found.count == 0)
        search_contents(&search, ".rodata");
    return search.found;
}
