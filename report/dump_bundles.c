/* The inventory of fat binaries. */
#include "base/numbers.h"
#include "reader/container/unpack.h"
#include "report/dump.h"

static const char *form_name(enum bundle_form form)
{
    static const char *const names[] = {
        [BUNDLE_PLAIN] = "bundle",
        [BUNDLE_COMPRESSED] = "compressed bundle",
        [BUNDLE_SECTIONS] = "bundle sections",
        [BUNDLE_OFFLOAD_BINARIES] = "offload binaries",
        [BUNDLE_EMBEDDED] = "embedded code objects",
        [BUNDLE_KPACK] = "kpack",
        [BUNDLE_NVIDIA] = "NVIDIA fat binary",
    };
    return names[form];
}

static json_t *describe_entry(const struct bundle_entry *entry)
{
    json_t *value = json_object();
    value_set(value, "id", value_string(entry->id));
    value_set(value, "target", value_string(*entry->target ? entry->target : NULL));
    value_set(value, "format", value_string(entry->format));
    value_set(value, "offset", value_number(entry->offset));
    value_set(value, "size", value_number(entry->size));
    if (entry->stored_size != entry->size)
        value_set(value, "stored_size", value_number(entry->stored_size));
    return value;
}

static json_t *describe_bundle(const struct bundle *bundle)
{
    json_t *value = json_object();
    value_set(value, "file", value_string(bundle->name));
    value_set(value, "index", value_number(bundle->index));
    value_set(value, "form", json_string(form_name(bundle->form)));
    if (bundle->section && bundle->form != BUNDLE_SECTIONS)
        value_set(value, "section", value_string(bundle->section));
    value_set(value, "offset", value_number(bundle->offset));
    if (bundle->compression != COMPRESSION_NONE)
        value_set(value, "compression", json_string(compression_name(bundle->compression)));
    if (bundle->version)
        value_set(value, "version", value_number(bundle->version));
    value_set(value, "stored_size", value_number(bundle->stored_size));
    value_set(value, "size", value_number(bundle->size));
    json_t *entries = value_list(value, "entries");
    FOR_EACH (entry, bundle->entries)
        value_append(entries, describe_entry(*entry));
    return value;
}

static void add_to(json_t *total, const char *key, uint64_t amount)
{
    uint64_t before = (uint64_t)json_integer_value(json_object_get(total, key));
    value_set(total, key, value_number(add_saturating(before, amount)));
}

/* The entries of a compressed bundle share one stream, so each is charged its share of it. */
static uint64_t stored_share(const struct bundle *bundle, const struct bundle_entry *entry)
{
    if (bundle->form != BUNDLE_COMPRESSED || bundle->size == 0)
        return entry->stored_size;
    return (uint64_t)((double)entry->size / (double)bundle->size * (double)bundle->stored_size);
}

static void add_to_totals(json_t *totals, const struct bundle *bundle,
                          const struct bundle_entry *entry)
{
    json_t *key = value_string(*entry->target ? entry->target : entry->id);
    json_t *total = json_object_get(totals, json_string_value(key));
    if (!total)
        total = value_set(totals, json_string_value(key), json_object());
    json_decref(key);
    add_to(total, "entries", 1);
    add_to(total, "stored_size", stored_share(bundle, entry));
    add_to(total, "size", entry->size);
}

void dump_bundles(json_t *into, const struct contents *contents)
{
    json_t *bundles = value_list(into, "bundles");
    json_t *totals = json_object_get(into, "bundle_totals");
    if (!totals)
        totals = value_set(into, "bundle_totals", json_object());
    FOR_EACH (bundle, contents->bundles) {
        value_append(bundles, describe_bundle(*bundle));
        FOR_EACH (entry, (*bundle)->entries)
            if (!(*entry)->is_host)
                add_to_totals(totals, *bundle, *entry);
    }
}
