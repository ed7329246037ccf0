#include "reader/container/walk.h"

#include "base/numbers.h"
#include "reader/elf.h"
#include "reader/target.h"

enum { DEEPEST_NESTING = 16 };

struct walk walk_into(const struct walk *walk, const char *part)
{
    struct walk inner = *walk;
    inner.place.name = arena_printf(walk->arena, "%s(%s)", walk->place.name, part);
    inner.depth++;
    return inner;
}

static struct image *add_image(const struct walk *walk, enum image_kind kind, struct bytes bytes)
{
    struct image *image = LIST_PUSH(walk->arena, *walk->images);
    *image = walk->place;
    image->kind = kind;
    image->bytes = bytes;
    return image;
}

void walk_damaged(const struct walk *walk, enum defect_kind kind, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    add_image(walk, IMAGE_DAMAGED, (struct bytes){0})->defect =
        (struct defect){kind, arena_vprintf(walk->arena, format, arguments)};
    va_end(arguments);
}

static void add_foreign(const struct walk *walk, struct bytes bytes, const char *what)
{
    add_image(walk, IMAGE_FOREIGN, bytes)->defect = (struct defect){DEFECT_SKIPPED, what};
}

static void walk_host(const struct walk *walk, struct bytes bytes)
{
    SCOPED(arena_release) struct arena scratch = {0};
    struct elf elf;
    struct error *err = elf_open(&elf, bytes, &scratch);
    if (err)
        walk_damaged(walk, DEFECT_ELF, "%s", err->message);
    const struct section *fatbin = err ? NULL : elf_section_named(&elf, ".hip_fatbin");
    if (fatbin)
        bundles_walk(walk, fatbin->bytes, fatbin->offset);
    error_free(err);
}

static const char *walk_elf(const struct walk *walk, struct bytes bytes, bool *is_host)
{
    Elf64_Ehdr header = {0};
    memcpy(&header, bytes.data, min_u64(sizeof header, bytes.size));
    bool names_machine = bytes.size >= offsetof(Elf64_Ehdr, e_version);
    if (names_machine && header.e_machine != EM_AMDGPU_MACHINE) {
        *is_host = true;
        if (header.e_ident[EI_CLASS] == ELFCLASS64 && header.e_ident[EI_DATA] == ELFDATA2LSB)
            walk_host(walk, bytes);
        return header.e_machine == EM_X86_64 ? "an x86-64 ELF file with no AMDGPU device code"
                                             : "a host ELF file with no AMDGPU device code";
    }
    struct image *image = add_image(walk, IMAGE_CODE_OBJECT, bytes);
    image->mach = header.e_flags & 0xff;
    image->is_relocatable = header.e_type == ET_REL && bytes.size >= sizeof header;
    return NULL;
}

static const char *describe_other(struct bytes bytes)
{
    if (bytes.size == 0)
        return "an empty file";
    return memchr(bytes.data, 0, min_u64(bytes.size, 4096)) ? "data of no known format"
                                                            : "a text file";
}

static const char *walk_by_content(const struct walk *walk, struct bytes bytes, bool *is_host)
{
    if (bytes_start_with(bytes, BYTES_LITERAL(ELFMAG)))
        return walk_elf(walk, bytes, is_host);
    if (bytes_start_with(bytes, BYTES_LITERAL("!<arch>\n"))) {
        *is_host = true;
        archive_walk(walk, bytes);
        return "an archive with no AMDGPU device code";
    }
    if (bytes_start_with(bytes, BUNDLE_MAGIC)) {
        bundles_walk(walk, bytes, 0);
        return "an offload bundle with no device code";
    }
    if (bytes_start_with(bytes, BYTES_LITERAL("BC\xc0\xde")))
        add_foreign(walk, bytes, "LLVM bitcode, which has no machine code until it is linked");
    return describe_other(bytes);
}

const char *walk_bytes(const struct walk *walk, struct bytes bytes, bool *is_host)
{
    *is_host = false;
    if (walk->depth > DEEPEST_NESTING) {
        walk_damaged(walk, DEFECT_BUNDLE, "containers nest more than %d deep", DEEPEST_NESTING);
        return NULL;
    }
    size_t before = walk->images->count;
    const char *what = walk_by_content(walk, bytes, is_host);
    return walk->images->count > before ? NULL : what;
}
