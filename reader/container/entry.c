/* What all forms of bundle share: their record, and their entries. */
#include "reader/container/kernel_sample.h"
#include "reader/container/target_id.h"
#include "reader/container/unpack.h"

struct walk bundle_begin(const struct walk *walk, enum bundle_form form, size_t index,
                         struct bytes start)
{
    struct bundle *outer = walk->place.bundle;
    bool is_nested = outer && outer->host == walk->host;
    struct bundle *bundle = ARENA_NEW(walk->arena, struct bundle, 1);
    *bundle = (struct bundle){.form = form,
                              .name = walk->place.name,
                              .path = walk->place.path,
                              .host = walk->host,
                              .section = walk->section,
                              .offset = is_nested ? outer->offset : walk_offset_of(walk, start),
                              .index = index};
    *LIST_PUSH(walk->arena, walk->contents->bundles) = bundle;
    if (walk->host && !is_nested)
        *LIST_PUSH(walk->arena, walk->host->bundles) = bundle;
    /* Inside an entry for one target, it need not serve the others. */
    bundle->is_incomplete = walk->place.entry && *walk->place.entry->target;
    if (outer && !bundle->is_incomplete)
        outer->is_wrapper = true;
    struct walk inner = *walk;
    inner.place.bundle = bundle;
    inner.place.entry = NULL;
    return inner;
}

void entry_open(const struct walk *walk, struct bytes stored, struct packing packing)
{
    struct bundle_entry *entry = walk->place.entry;
    struct walk inner = *walk;
    entry->format = "unknown";
    if (packing.method != COMPRESSION_NONE && !walk_unpack(&inner, stored, packing))
        return;
    struct format_found found =
        walk_bytes(&inner, packing.method != COMPRESSION_NONE ? inner.file : stored);
    entry->format = found.name;
    struct bundle *bundle = walk->place.bundle;
    if (packing.method != COMPRESSION_NONE && entry == bundle->entries.items[0])
        bundle->kernels = kernel_sample(inner.file, walk->arena);
    bool is_for_amd = target_id_is_amd(entry->target);
    if (entry->size == 0 || !(found.is_unknown || (found.is_host && is_for_amd)) ||
        (found.is_host && strcmp(found.name, "archive") == 0))
        return;
    if (is_for_amd)
        walk_damaged(walk, DEFECT_BUNDLE, "the entry is %s, not a code object", found.description);
    else
        walk_add_image(walk, IMAGE_FOREIGN, stored)->defect =
            (struct defect){DEFECT_SKIPPED, "code for another kind of device"};
}

void entry_add(const struct walk *walk, struct bytes id, struct bytes stored,
               struct packing packing)
{
    if (!walk_allow_part(walk))
        return;
    struct bundle *bundle = walk->place.bundle;
    struct bundle_entry *entry = ARENA_NEW(walk->arena, struct bundle_entry, 1);
    bool is_packed = packing.method != COMPRESSION_NONE;
    *entry = (struct bundle_entry){.id = arena_string(walk->arena, id),
                                   .offset = walk_offset_of(walk, stored),
                                   .size = is_packed ? packing.unpacked_size : stored.size,
                                   .stored_size = stored.size,
                                   .is_host = bytes_start_with(id, BYTES_LITERAL("host-"))};
    entry->target = entry->is_host ? "" : target_id_within(entry->id);
    *LIST_PUSH(walk->arena, bundle->entries) = entry;
    if (entry->is_host) {
        entry->format = "host";
        return;
    }

    struct walk inner =
        walk_into(walk, arena_printf(walk->arena, "%zu:%s", bundle->index, entry->id));
    inner.place.entry = entry;
    inner.place.is_openmp |= bytes_start_with(id, BYTES_LITERAL("openmp-"));
    bool has_amd_code = entry->size && target_id_is_amd(entry->target);
    if (has_amd_code && !bundle->sample.size && !is_packed)
        bundle->sample = stored;
    if (has_amd_code && walk->may_defer && walk->is_for_loader)
        walk_add_image(&inner, IMAGE_DEFERRED, stored)->packing = packing;
    else
        entry_open(&inner, stored, packing);
}
