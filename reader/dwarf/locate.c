/*
 * Each image's DWARF is read in a child process. libdwarf can crash or spin on damaged input,
 * and that must cost the locations only. The answers come back through a pipe.
 */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/input_file.h"
#include "base/name_map.h"
#include "base/numbers.h"
#include "reader/dwarf/debug_info.h"
#include "reader/landmark.h"

/* Starting a process takes as long as reading this much. */
enum { BYTES_PER_PROCESS = 64 << 10 };

/* Far slower than any machine reads sound input. */
enum {
    LEAST_SECONDS = 5,
    BYTES_PER_SECOND = 1 << 20,
    QUERIES_PER_SECOND = 100,
    WAITING_FACTOR = 10
};

void source_ask(source_query_list *queries, struct arena *arena, const struct code_site *site,
                const struct source_location **answer)
{
    if (site->image)
        *LIST_PUSH(arena, *queries) = (struct source_query){site, answer};
}

static void send_number(FILE *pipe, uint64_t number)
{
    uint32_t field = htole32((uint32_t)number);
    fwrite(&field, sizeof field, 1, pipe);
}

static void send_string(FILE *pipe, const char *text)
{
    send_number(pipe, text ? strlen(text) : 0);
    fputs(text ? text : "", pipe);
}

static const char *receive_string(struct cursor *c, struct arena *arena)
{
    struct bytes text = cursor_take(c, cursor_le(c, 4));
    return text.size ? arena_string(arena, text) : NULL;
}

/* The frames from the innermost on, and then a line of 0. */
static void send_location(FILE *pipe, const struct source_location *location)
{
    for (; location; location = location->inlined_at) {
        send_number(pipe, max_u64(location->line, 1));
        send_number(pipe, location->column);
        send_string(pipe, location->file);
        send_string(pipe, location->directory);
        send_string(pipe, location->function);
    }
    send_number(pipe, 0);
}

static const struct source_location *receive_location(struct cursor *c, struct arena *arena)
{
    const struct source_location *first = NULL;
    const struct source_location **link = &first;
    for (uint32_t line; (line = (uint32_t)cursor_le(c, 4)) != 0;) {
        struct source_location *frame = ARENA_NEW(arena, struct source_location, 1);
        frame->line = line;
        frame->column = (uint32_t)cursor_le(c, 4);
        frame->file = receive_string(c, arena);
        frame->directory = receive_string(c, arena);
        frame->function = receive_string(c, arena);
        if (frame->file) {
            *link = frame;
            link = &frame->inlined_at;
        }
    }
    return c->overrun ? NULL : first;
}

static void answer(struct elf *elf, source_query_list queries, FILE *pipe)
{
    debug_section_list sections = debug_sections_prepare(elf);
    struct debug_info *info = sections.count ? debug_info_open(sections, elf->arena) : NULL;
    for (size_t i = 0; info && i < queries.count; i++) {
        const struct code_site *site = queries.items[i].site;
        uint64_t address = landmark_find(elf, site);
        send_location(pipe, site->landmark == LANDMARK_FUNCTION
                                ? debug_info_find_function(info, address)
                                : debug_info_find_instruction(info, address));
    }
    fflush(pipe);
}

/* The child prints nothing, dumps no core, and is stopped if it spins or hangs. */
static _Noreturn void run_child(struct elf *elf, source_query_list queries, int pipe)
{
    rlim_t seconds =
        LEAST_SECONDS + elf->bytes.size / BYTES_PER_SECOND + queries.count / QUERIES_PER_SECOND;
    setrlimit(RLIMIT_CPU, &(struct rlimit){seconds, seconds});
    alarm((unsigned)(WAITING_FACTOR * seconds));
    prctl(PR_SET_DUMPABLE, 0);
    close(STDOUT_FILENO);
    close(STDERR_FILENO);
    FILE *stream = fdopen(pipe, "w");
    if (stream)
        answer(elf, queries, stream);
    _exit(0);
}

static struct bytes read_to_end(int descriptor, struct arena *arena)
{
    LIST(uint8_t) bytes = {0};
    for (ssize_t count = 1; count > 0; bytes.count += count > 0 ? (size_t)count : 0) {
        LIST_RESERVE(arena, bytes, BUFSIZ);
        count = TEMP_FAILURE_RETRY(
            read(descriptor, bytes.items + bytes.count, bytes.capacity - bytes.count));
    }
    return (struct bytes){bytes.items, bytes.count};
}

static void ask_child(struct elf *elf, source_query_list queries, struct arena *arena)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return;
    pid_t child = fork();
    if (child == 0) {
        close(ends[0]);
        run_child(elf, queries, ends[1]);
    }
    close(ends[1]);
    struct cursor c = cursor_at(read_to_end(ends[0], elf->arena), 0);
    close(ends[0]);
    if (child > 0)
        TEMP_FAILURE_RETRY(waitpid(child, NULL, 0));
    for (size_t i = 0; i < queries.count && cursor_has_more(&c); i++)
        *queries.items[i].answer = receive_location(&c, arena);
}

typedef LIST(source_query_list *) batch_list;

static batch_list group_by_image(source_query_list queries, struct arena *arena)
{
    struct name_map by_image = {0};
    batch_list batches = {0};
    FOR_EACH (query, queries) {
        struct bytes key = {(const uint8_t *)&query->site->image, sizeof(void *)};
        void **slot = name_map_insert(&by_image, arena, key);
        if (!*slot)
            *LIST_PUSH(arena, batches) = *slot = ARENA_NEW(arena, source_query_list, 1);
        source_query_list *batch = *slot;
        *LIST_PUSH(arena, *batch) = *query;
    }
    return batches;
}

/* Returns how many of the queries, all about one image, were left out. */
static size_t locate_in_image(source_query_list queries, uint64_t *room, struct arena *arena)
{
    SCOPED(arena_release) struct arena scratch = {0};
    const struct image *image = queries.items[0].site->image;
    struct elf elf;
    struct error *err = elf_open(&elf, image->bytes, &scratch);
    uint64_t size = err ? 0 : debug_sections_size(&elf);
    error_free(err);
    size_t left_out = size && !*room ? queries.count : 0;
    if (size && *room) {
        ask_child(&elf, queries, arena);
        *room -= min_u64(*room, min_u64(size, UINT32_MAX) + BYTES_PER_PROCESS);
    }
    if (image->is_mapped)
        input_file_drop_pages(image->bytes);
    return left_out;
}

size_t source_locate(source_query_list queries, uint64_t *room, struct arena *arena)
{
    SCOPED(arena_release) struct arena scratch = {0};
    batch_list batches = group_by_image(queries, &scratch);
    size_t left_out = 0;
    FOR_EACH (batch, batches)
        left_out += locate_in_image(**batch, room, arena);
    return left_out;
}

const char *source_describe(const struct source_location *location, struct arena *arena)
{
    string_list frames = {0};
    for (const struct source_location *at = location; at; at = at->inlined_at) {
        const char *place = arena_printf(arena, "%s:%" PRIu32, at->file, at->line);
        if (at != location)
            place = at->function ? arena_printf(arena, "into %s at %s", at->function, place)
                                 : arena_printf(arena, "at %s", place);
        *LIST_PUSH(arena, frames) = place;
    }
    return string_list_join(arena, frames, ", inlined ", frames.count);
}
