/* Clang offload bundles: one translation unit's code for several targets. */
#include <inttypes.h>

#include "base/numbers.h"
#include "reader/container/walk.h"

static void walk_entry(const struct walk *walk, size_t bundle, struct bytes id,
                       struct bytes contents)
{
    const char *part = arena_printf(walk->arena, "%zu:%.*s", bundle, BYTES_ARG(id));
    struct walk inner = walk_into(walk, part);
    inner.place.entry_id = arena_string(walk->arena, id);
    inner.place.is_openmp = bytes_start_with(id, BYTES_LITERAL("openmp-"));
    bool is_host = false;
    const char *other = walk_bytes(&inner, contents, &is_host);
    if (other && contents.size && !bytes_start_with(id, BYTES_LITERAL("host-")))
        walk_damaged(&inner, DEFECT_BUNDLE, "the entry is %s, not a code object", other);
}

/* Returns the bundle's size, which no field states; 0 when it is damaged. */
static uint64_t walk_bundle(const struct walk *walk, struct bytes bytes, size_t index,
                            uint64_t base)
{
    struct cursor c = cursor_at(bytes, BUNDLE_MAGIC.size);
    uint64_t end = 0;
    for (uint64_t left = cursor_le(&c, 8); left || c.overrun; left--) {
        uint64_t place = base + c.pos;
        uint64_t offset = cursor_le(&c, 8);
        uint64_t size = cursor_le(&c, 8);
        struct bytes id = cursor_take(&c, cursor_le(&c, 8));
        if (c.overrun || !bytes_contain(bytes, offset, size)) {
            walk_damaged(walk, DEFECT_BUNDLE, "the bundle entry at offset %#" PRIx64 " %s", place,
                         c.overrun ? "is cut short" : "points past the end of its container");
            return 0;
        }
        walk_entry(walk, index, id, bytes_slice(bytes, offset, size));
        end = max_u64(end, offset + size);
    }
    return max_u64(end, c.pos);
}

void bundles_walk(const struct walk *walk, struct bytes bundles, uint64_t base)
{
    size_t pos = 0;
    for (size_t index = 0;; index++) {
        while (pos < bundles.size && bundles.data[pos] == 0)
            pos++;
        struct bytes rest = bytes_from(bundles, pos);
        if (rest.size == 0)
            return;
        if (!bytes_start_with(rest, BUNDLE_MAGIC)) {
            walk_damaged(walk, DEFECT_BUNDLE, "no bundle starts at offset %#" PRIx64, base + pos);
            return;
        }
        uint64_t size = walk_bundle(walk, rest, index, base + pos);
        if (size == 0)
            return;
        pos += size;
    }
}
