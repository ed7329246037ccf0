/* Groups the queries by image, and keeps to the room for debug information. */
#include <inttypes.h>

#include "base/input_file.h"
#include "base/name_map.h"
#include "base/numbers.h"
#include "reader/dwarf/child.h"
#include "reader/dwarf/sections.h"

/* Starting a process takes as long as reading this much. */
enum { BYTES_PER_PROCESS = 64 << 10 };

void source_ask(source_query_list *queries, struct arena *arena, const struct code_site *site,
                const struct source_location **answer)
{
    if (site->image)
        *LIST_PUSH(arena, *queries) = (struct source_query){site, answer};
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
    bool is_answered = !size || (*room && child_ask(image->bytes, queries, arena));
    if (size)
        *room -= min_u64(*room, min_u64(size, UINT32_MAX) + BYTES_PER_PROCESS);
    if (image->is_mapped)
        input_file_drop_pages(image->bytes);
    return is_answered ? 0 : queries.count;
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
