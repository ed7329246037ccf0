/* Unpacking and relocating debug sections, which is all that is done before libdwarf reads them. */
#include "reader/dwarf/sections.h"
#include "tests/fuzz/harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    SCOPED(arena_release) struct arena arena = {0};
    struct elf elf;
    struct error *err = elf_open(&elf, (struct bytes){data, size}, &arena);
    if (!err && debug_sections_size(&elf))
        debug_sections_prepare(&elf);
    error_free(err);
    return 0;
}
