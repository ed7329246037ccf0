#include "report/diff/snapshot.h"

static const char *keep(struct snapshot *snapshot, const char *text)
{
    return text ? arena_string(&snapshot->table.arena, bytes_of_string(text)) : "";
}

static void take_report(FILE *out, struct report *report)
{
    (void)out;
    struct snapshot *snapshot = report->context;
    snapshot->table = report->table;
    report->table = (struct resource_table){0};
    FOR_EACH (finding, report->findings.all)
        if (finding->severity == SEVERITY_ERROR)
            *LIST_PUSH(&snapshot->table.arena, snapshot->errors) = (struct known_error){
                rules[finding->rule].name, keep(snapshot, finding->target),
                keep(snapshot, finding->symbol), keep(snapshot, finding->message)};
}

const struct format snapshot_format = {.name = "snapshot", .end = take_report, .needs_table = true};

void snapshot_release(struct snapshot *snapshot)
{
    resource_table_release(&snapshot->table);
}
