/* The kernel table as CSV (RFC 4180), for spreadsheets and scripts. */
#include <inttypes.h>

#include "base/text.h"
#include "report/report.h"

/* A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first. */
static void write_text(FILE *out, const char *text, struct arena *scratch)
{
    text = text_printable(scratch, bytes_of_string(text));
    char first = text[strspn(text, " ")];
    fputs(first && strchr("=+-@", first) ? "\"'" : "\"", out);
    for (const char *quote; (quote = strchr(text, '"')); text = quote + 1)
        fprintf(out, "%.*s\"\"", (int)(quote - text), text);
    fprintf(out, "%s\",", text);
}

static void write_row(FILE *out, const struct table_row *row)
{
    SCOPED(arena_release) struct arena scratch = {0};
    const struct resource_row *resources = &row->resources;
    write_text(out, row->kernel, &scratch);
    write_text(out, text_demangle(&scratch, row->kernel), &scratch);
    write_text(out, row->target, &scratch);
    write_text(out, row->unit, &scratch);
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++) {
        if (resource_row_has(resources, metric))
            fprintf(out, "%" PRIu64, resources->figure[metric]);
        fputc(',', out);
    }
    bool has_limit = resource_row_has(resources, METRIC_OCCUPANCY);
    fprintf(out, "%s,%s\r\n", resources->is_stack_open ? "true" : "false",
            has_limit ? occupancy_limit_name(resources->occupancy.limit) : "");
}

static void write_table(FILE *out, struct report *report)
{
    fputs("kernel,demangled,target,unit,", out);
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++)
        fprintf(out, "%s,", metric_name(metric));
    fputs("stack_open,limited_by\r\n", out);
    FOR_EACH (row, report->table.rows)
        write_row(out, *row);
}

const struct format csv_format = {
    .name = "csv", .end = write_table, .needs_table = true, .omits_findings = true};
