/* Reading a saved JSON report. Every release must go on reading those of earlier ones. */
#include "base/text.h"
#include "report/diff/json_walk.h"
#include "report/diff/snapshot.h"

#define IS(key, literal) bytes_equal(key, BYTES_LITERAL(literal))

struct reader {
    struct json_walk walk;
    struct snapshot *snapshot;
    struct arena *arena;
    string_list targets; /* by unit */
    LIST(json_int_t) error_units;
};

static void release_value(json_t **value)
{
    json_decref(*value);
}

static const char *keep(struct reader *reader, const json_t *value)
{
    return json_is_string(value)
               ? arena_string(reader->arena, bytes_of_string(json_string_value(value)))
               : "";
}

static const char *take_string(struct reader *reader)
{
    SCOPED(release_value) json_t *value = json_walk_take(&reader->walk);
    return json_is_string(value) ? keep(reader, value) : NULL;
}

static void take_resources(struct reader *reader, struct resource_row *row)
{
    SCOPED(release_value) json_t *value = json_walk_take(&reader->walk);
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++) {
        const json_t *figure = json_object_get(value, metric_name(metric));
        bool is_known = json_is_integer(figure) && json_integer_value(figure) >= 0;
        row->figure[metric] = is_known ? (uint64_t)json_integer_value(figure) : 0;
        row->unknown |= (unsigned)!is_known << metric;
    }
    row->is_stack_open = json_is_true(json_object_get(value, "stack_open"));
}

static void require(struct reader *reader, bool holds, size_t start, const char *error)
{
    if (!holds && !reader->walk.error)
        reader->walk = (struct json_walk){reader->walk.text, start, error};
}

static void read_kernel(struct reader *reader)
{
    struct json_walk *walk = &reader->walk;
    struct table_row *row = ARENA_NEW(reader->arena, struct table_row, 1);
    size_t start = walk->pos;
    bool has_resources = false;
    json_walk_enter(walk, '{');
    for (struct bytes key; json_walk_member(walk, &key);) {
        has_resources |= IS(key, "resources");
        if (IS(key, "name"))
            row->kernel = take_string(reader);
        else if (IS(key, "resources"))
            take_resources(reader, &row->resources);
        else
            json_walk_skip(walk);
    }
    require(reader, row->kernel && has_resources, start, "a kernel with no name or resources");
    *LIST_PUSH(reader->arena, reader->snapshot->table.rows) = row;
}

static void read_array(struct reader *reader, void (*read_item)(struct reader *))
{
    json_walk_enter(&reader->walk, '[');
    while (json_walk_item(&reader->walk))
        read_item(reader);
}

static void read_unit(struct reader *reader)
{
    struct json_walk *walk = &reader->walk;
    const struct resource_table *table = &reader->snapshot->table;
    size_t first_row = table->rows.count;
    size_t start = walk->pos;
    const char *name = NULL;
    const char *target = NULL;
    json_walk_enter(walk, '{');
    for (struct bytes key; json_walk_member(walk, &key);) {
        if (IS(key, "name"))
            name = take_string(reader);
        else if (IS(key, "target"))
            target = take_string(reader);
        else if (IS(key, "kernels"))
            read_array(reader, read_kernel);
        else
            json_walk_skip(walk);
    }
    require(reader, name && target, start, "a unit with no name or target");
    for (size_t i = first_row; i < table->rows.count; i++) {
        table->rows.items[i]->unit = name;
        table->rows.items[i]->target = target;
    }
    *LIST_PUSH(reader->arena, reader->targets) = target;
}

static void read_finding(struct reader *reader)
{
    SCOPED(release_value) json_t *finding = json_walk_take(&reader->walk);
    const char *severity = json_string_value(json_object_get(finding, "severity"));
    if (!severity || strcmp(severity, severity_name(SEVERITY_ERROR)) != 0)
        return;
    *LIST_PUSH(reader->arena, reader->snapshot->errors) = (struct known_error){
        .rule = keep(reader, json_object_get(finding, "rule")),
        .target = "",
        .symbol = keep(reader, json_object_get(finding, "symbol")),
        .message = keep(reader, json_object_get(finding, "message")),
    };
    const json_t *unit = json_object_get(finding, "unit");
    *LIST_PUSH(reader->arena, reader->error_units) =
        json_is_integer(unit) ? json_integer_value(unit) : -1;
}

/* Returns the report's schema version, or 0. */
static json_int_t read_report(struct reader *reader)
{
    struct json_walk *walk = &reader->walk;
    SCOPED(release_value) json_t *schema = NULL;
    bool has_units = false;
    json_walk_enter(walk, '{');
    for (struct bytes key; json_walk_member(walk, &key);) {
        has_units |= IS(key, "units");
        if (IS(key, "schema") && !schema)
            schema = json_walk_take(walk);
        else if (IS(key, "units"))
            read_array(reader, read_unit);
        else if (IS(key, "findings"))
            read_array(reader, read_finding);
        else
            json_walk_skip(walk);
    }
    json_walk_finish(walk);
    return has_units || walk->error ? json_integer_value(schema) : 0;
}

/* Windows PowerShell's ">" writes UTF-16. */
static bool is_utf16(struct bytes bytes)
{
    return bytes_start_with(bytes, BYTES_LITERAL("\xff\xfe{")) ||
           bytes_start_with(bytes, BYTES_LITERAL("\xfe\xff\0{"));
}

static struct json_walk start_walk(struct bytes bytes)
{
    return (struct json_walk){
        bytes, bytes_start_with(bytes, UTF8_BYTE_ORDER_MARK) ? UTF8_BYTE_ORDER_MARK.size : 0, NULL};
}

bool snapshot_is_json(struct bytes bytes)
{
    struct json_walk walk = start_walk(bytes);
    json_walk_enter(&walk, '{');
    return !walk.error || is_utf16(bytes);
}

struct error *snapshot_read(struct snapshot *snapshot, struct bytes json)
{
    if (is_utf16(json))
        return error_new("is UTF-16; save the report with -o, which writes UTF-8");
    struct reader reader = {
        .walk = start_walk(json), .snapshot = snapshot, .arena = &snapshot->table.arena};
    json_int_t schema = read_report(&reader);
    if (schema > REPORT_SCHEMA)
        return error_new("has schema %lld, which needs a newer wavecheck", (long long)schema);
    if (reader.walk.error)
        return error_new("the report has %s at offset %zu", reader.walk.error, reader.walk.pos);
    if (schema < 1)
        return error_new("is JSON, but not a report of `wavecheck --format=json`");
    for (size_t i = 0; i < reader.error_units.count; i++)
        if ((uint64_t)reader.error_units.items[i] < reader.targets.count)
            snapshot->errors.items[i].target = reader.targets.items[reader.error_units.items[i]];
    return NULL;
}
