#include "cli/output_folder.h"

#include <sys/resource.h>
#include <sys/stat.h>

#include "base/name_map.h"
#include "base/numbers.h"
#include "base/output_file.h"

/* The last number that was tried for a name, and the output that has it plain. */
struct claimed_name {
    const struct output *holder;
    size_t number;
};

static bool claim(struct name_map *claimed, struct arena *arena, const char *name,
                  const struct output *output)
{
    void **slot = name_map_insert(claimed, arena, bytes_of_string(name));
    if (*slot)
        return false;
    struct claimed_name *entry = *slot = ARENA_NEW(arena, struct claimed_name, 1);
    *entry = (struct claimed_name){output, 1};
    return true;
}

static const char *numbered(const char *name, size_t number, struct arena *arena)
{
    const char *dot = strrchr(name, '.');
    size_t stem = dot && dot != name ? (size_t)(dot - name) : strlen(name);
    return arena_printf(arena, "%.*s-%zu%s", (int)stem, name, number, name + stem);
}

void outputs_choose_paths(output_list outputs, const char *folder, struct arena *arena)
{
    struct name_map claimed = {0};
    FOR_EACH (output, outputs)
        claim(&claimed, arena, output->name, output);
    const char *slash = bytes_end_with(bytes_of_string(folder), BYTES_LITERAL("/")) ? "" : "/";
    FOR_EACH (output, outputs) {
        const char *name = output->name;
        struct claimed_name *wanted = name_map_find(&claimed, bytes_of_string(name));
        for (bool is_free = wanted->holder == output; !is_free;) {
            name = numbered(output->name, ++wanted->number, arena);
            is_free = claim(&claimed, arena, name, output);
        }
        output->path = arena_printf(arena, "%s%s%s", folder, slash, name);
    }
}

static struct bytes identity(struct arena *arena, uint64_t device, uint64_t inode)
{
    uint64_t *words = ARENA_NEW(arena, uint64_t, 2);
    words[0] = device;
    words[1] = inode;
    return (struct bytes){(const uint8_t *)words, 2 * sizeof *words};
}

struct error *outputs_check_inputs(output_list outputs, const struct contents *inputs)
{
    SCOPED(arena_release) struct arena scratch = {0};
    struct name_map read = {0};
    FOR_EACH (file, inputs->storage)
        *name_map_insert(&read, &scratch, identity(&scratch, file->device, file->inode)) = file;
    FOR_EACH (output, outputs) {
        struct stat status;
        if (stat(output->path, &status) == 0 &&
            name_map_find(&read, identity(&scratch, status.st_dev, status.st_ino)))
            return error_new("%s: would overwrite an input; name another folder", output->path);
    }
    return NULL;
}

/* A file with no name yet needs its descriptor, so a larger set is named in parts. */
static size_t most_open_files(void)
{
    struct rlimit limit = {0};
    getrlimit(RLIMIT_NOFILE, &limit);
    limit.rlim_cur = limit.rlim_max;
    setrlimit(RLIMIT_NOFILE, &limit);
    getrlimit(RLIMIT_NOFILE, &limit);
    return max_u64(limit.rlim_cur / 2, 1);
}

static struct error *write_unnamed(struct output_file *file, const struct output *output)
{
    struct error *err = output_file_open(file, output->path);
    if (err)
        return err;
    size_t size = output->bytes.size;
    if (fwrite(bytes_chars(output->bytes), 1, size, file->stream) < size || fflush(file->stream))
        return error_from_errno(output->path);
    return NULL;
}

static struct error *write_part(const struct output *outputs, size_t count, struct arena *arena)
{
    struct output_file *files = ARENA_NEW(arena, struct output_file, count);
    struct error *err = NULL;
    for (size_t i = 0; i < count && !err; i++)
        err = write_unnamed(&files[i], &outputs[i]);
    for (size_t i = 0; i < count && !err; i++)
        err = output_file_commit(&files[i]);
    /* The C library finds the stream that was opened last soonest. */
    for (size_t i = count; i-- > 0;)
        output_file_release(&files[i]);
    return err;
}

struct error *outputs_write(output_list outputs, const char *folder)
{
    SCOPED(arena_release) struct arena scratch = {0};
    struct error *err = output_folder_create(folder);
    size_t part = most_open_files();
    for (size_t done = 0; done < outputs.count && !err; done += part)
        err = write_part(outputs.items + done, min_u64(part, outputs.count - done), &scratch);
    return err;
}
