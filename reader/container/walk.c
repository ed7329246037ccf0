#include "reader/container/walk.h"

#include <libgen.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "base/numbers.h"

enum { MOST_OVERLAP = 16 };

struct walk walk_into(const struct walk *walk, const char *part)
{
    struct walk inner = *walk;
    inner.place.name = arena_printf(walk->arena, "%s(%s)", walk->place.name, part);
    inner.depth++;
    return inner;
}

struct error *walk_open_file(struct walk *walk, const char *path)
{
    struct input_file file;
    struct error *err = input_file_open(&file, path);
    if (err)
        return err;
    *LIST_PUSH(walk->arena, walk->contents->storage) = file;
    struct opened_file *opened = ARENA_NEW(walk->arena, struct opened_file, 1);
    *opened = (struct opened_file){arena_string(walk->arena, bytes_of_string(path)), file};
    walk->place.file = opened;
    walk->file = file.bytes;
    walk->place.is_mapped = file.is_mapped;
    walk->place.origin = arena_printf(walk->arena, "%" PRIx64 ":%" PRIx64, file.device, file.inode);
    return NULL;
}

const char *walk_path_beside(const struct walk *walk, const char *name)
{
    if (name[0] == '/')
        return name;
    char resolved[PATH_MAX];
    const char *path = realpath(walk->place.path, resolved) ? resolved : walk->place.path;
    return arena_printf(walk->arena, "%s/%s",
                        dirname(arena_string(walk->arena, bytes_of_string(path))), name);
}

/* A name in an input must not make us wait on a pipe, or read a device. */
struct error *walk_open_beside(struct walk *walk, const char *name)
{
    const char *path = walk_path_beside(walk, name);
    struct stat status;
    if (stat(path, &status) != 0)
        return error_from_errno(path);
    if (!S_ISREG(status.st_mode) || status.st_size == 0)
        return error_new("%s: is empty or not a regular file", path);
    return walk_open_file(walk, path);
}

/* Parts that share bytes would let a small file ask for work that grows with its nesting. */
bool walk_allow_overlap(struct walk *walk, uint64_t total, uint64_t extent)
{
    if (total > extent)
        walk->overlap = multiply_saturating(walk->overlap, divide_up(total, extent));
    if (walk->overlap > MOST_OVERLAP)
        walk_damaged(walk, DEFECT_BUNDLE, "the entries name the same bytes more than %d times over",
                     MOST_OVERLAP);
    return walk->overlap <= MOST_OVERLAP;
}

/* A few compressed bytes can name millions of empty parts, and each takes memory to record. */
bool walk_allow_part(const struct walk *walk)
{
    enum { PART_BYTES = 4096 };
    struct allowance *allowance = walk->allowance;
    if (!allowance || allowance->is_spent)
        return !allowance;
    allowance->is_spent = allowance->bytes < PART_BYTES;
    if (allowance->is_spent)
        walk_damaged(walk, DEFECT_BUNDLE, "it has more parts than its compressed size allows");
    else
        allowance->bytes -= PART_BYTES;
    return !allowance->is_spent;
}

uint64_t walk_offset_of(const struct walk *walk, struct bytes part)
{
    return part.data ? (uint64_t)(part.data - walk->file.data) : 0;
}

bool walk_drop_pages(const struct walk *walk, struct bytes part)
{
    enum { WORTH_A_CALL = 256 * 1024 };
    if (!walk->place.is_mapped || part.size < WORTH_A_CALL)
        return false;
    input_file_drop_part(walk->file, part);
    return true;
}

struct image *walk_add_image(const struct walk *walk, enum image_kind kind, struct bytes bytes)
{
    struct image *image = LIST_PUSH(walk->arena, walk->contents->images);
    *image = walk->place;
    image->kind = kind;
    image->bytes = kind == IMAGE_FOREIGN ? (struct bytes){0} : bytes;
    return image;
}

void walk_damaged(const struct walk *walk, enum defect_kind kind, const char *format, ...)
{
    if (walk->place.bundle && !walk->place.entry)
        walk->place.bundle->is_incomplete = true;
    va_list arguments;
    va_start(arguments, format);
    walk_add_image(walk, IMAGE_DAMAGED, (struct bytes){0})->defect =
        (struct defect){kind, arena_vprintf(walk->arena, format, arguments)};
    va_end(arguments);
}

static size_t count_leading_zeros(struct bytes bytes)
{
    static const uint8_t zeros[256];
    size_t pos = 0;
    while (bytes_start_with(bytes_from(bytes, pos), (struct bytes){zeros, sizeof zeros}))
        pos += sizeof zeros;
    while (pos < bytes.size && bytes_chars(bytes)[pos] == 0)
        pos++;
    return pos;
}

static size_t measure_hole(const struct walk *walk, struct bytes rest)
{
    const struct opened_file *file = walk->place.file;
    return walk->place.is_mapped
               ? min_u64(input_file_measure_hole(&file->input, file->path, rest.data), rest.size)
               : 0;
}

/* Reading a hole fills the page cache with zeros, which takes seconds for each gigabyte. */
struct bytes walk_skip_zeros(const struct walk *walk, struct bytes bytes)
{
    enum { WINDOW = 1 << 20 };
    for (;;) {
        struct bytes window = bytes_slice(bytes, 0, min_u64(bytes.size, WINDOW));
        size_t zeros = count_leading_zeros(window);
        bytes = bytes_from(bytes, zeros);
        if (zeros < WINDOW)
            return bytes;
        walk_drop_pages(walk, window);
        bytes = bytes_from(bytes, measure_hole(walk, bytes));
    }
}
