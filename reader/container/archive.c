/* `ar` archives. */
#include <ar.h>

#include "base/numbers.h"
#include "reader/container/walk.h"
#include "reader/libelf_handle.h"

/* Walks the next member, and returns the offset after it; 0 when it cannot be read. */
static size_t walk_member(const struct walk *walk, struct bytes archive, Elf *handle)
{
    SCOPED(libelf_close) Elf *member = elf_begin(-1, ELF_C_READ_MMAP, handle);
    const Elf_Arhdr *header = member ? elf_getarhdr(member) : NULL;
    size_t start = header ? (size_t)elf_getbase(member) : 0;
    if (!header || header->ar_size < 0 || !bytes_contain(archive, start, (size_t)header->ar_size))
        return 0;
    struct bytes contents = bytes_slice(archive, start, (size_t)header->ar_size);
    bool is_index = header->ar_name[0] == '/';
    if (!is_index) {
        struct walk inner = walk_into(walk, header->ar_name);
        inner.place.is_archive_member = true;
        bool is_host = false;
        walk_bytes(&inner, contents, &is_host);
    }
    elf_next(member);
    return round_up(start + contents.size, 2);
}

void archive_walk(const struct walk *walk, struct bytes archive)
{
    SCOPED(libelf_close) Elf *handle = libelf_open(archive);
    for (size_t offset = SARMAG; offset < archive.size;) {
        bool has_header = handle && bytes_contain(archive, offset, sizeof(struct ar_hdr));
        size_t next = has_header ? walk_member(walk, archive, handle) : 0;
        if (next <= offset) {
            walk_damaged(walk, DEFECT_ARCHIVE, "the member at offset %#zx is damaged or cut short",
                         offset);
            return;
        }
        offset = next;
    }
}
