/* The JSON report. It is built and written one kernel or finding at a time. */
#include "callgraph/witness.h"
#include "report/dump.h"

json_t *value_figures(const struct figures *figures)
{
    json_t *value = json_object();
    value_set(value, "vgpr", value_number(figures->vgprs));
    value_set(value, "agpr", value_number(figures->agprs));
    value_set(value, "sgpr", value_number(figures->sgprs));
    value_set(value, "stack", value_number(figures->stack_bytes));
    value_set(value, "lds", value_number(figures->lds_bytes));
    value_set(value, "dynamic_stack", json_boolean(figures->has_dynamic_stack));
    return value;
}

static json_t *describe_need(const struct unit *unit, json_t *kernel_name, const struct need *need)
{
    json_t *value = json_object();
    value_set(value, "at_least", value_number(need->figure[AT_LEAST]));
    value_set(value, "at_most",
              need_is_bounded(need) ? value_number(need->figure[AT_MOST]) : json_null());
    json_t *chain = value_set(value, "chain", json_array());
    struct chain_view view = chain_view_of(need->chain[AT_LEAST]);
    value_append(chain, json_incref(kernel_name));
    for (size_t i = 1; i < view.count; i++)
        value_append(chain, value_string(unit->nodes.items[view.steps[i]->node].function->name));
    if (view.omitted)
        value_set(value, "chain_length", value_number(view.count + view.omitted));
    json_t *open = need_is_bounded(need) ? NULL : value_set(value, "open", json_array());
    for (enum open_end end = 0; end < OPEN_END_COUNT; end++)
        if (need->open_ends >> end & 1)
            value_append(open, json_string(open_end_name(end)));
    return value;
}

json_t *value_kernel(const struct unit *unit, const struct unit_kernel *kernel)
{
    const struct kernel_metadata *metadata = kernel->kernel->metadata;
    json_t *value = json_object();
    json_t *name = value_set(value, "name", value_string(kernel->kernel->name));
    struct figures declared = metadata ? kernel_metadata_figures(metadata) : (struct figures){0};
    value_set(value, "declared", metadata ? value_figures(&declared) : json_null());
    value_set(value, "allocated", value_figures(&kernel->kernel->grant.figures));
    json_t *needed = value_set(value, "needed", json_object());
    for (enum resource resource = 0; resource < REPORTED_RESOURCE_COUNT; resource++)
        value_set(needed, resource_name(resource),
                  describe_need(unit, name, &kernel->needs.of[resource]));
    struct resource_row row = resource_row_of(unit, kernel);
    value_set(value, "resources", value_resources(&row));
    return value;
}

static json_t *describe_frame(const struct source_location *frame)
{
    json_t *value = json_object();
    value_set(value, "file", value_string(frame->file));
    value_set(value, "directory", value_string(frame->directory));
    value_set(value, "line", value_number(frame->line));
    value_set(value, "column", frame->column ? value_number(frame->column) : json_null());
    value_set(value, "function", value_string(frame->function));
    return value;
}

json_t *value_location(const struct source_location *location)
{
    if (!location)
        return json_null();
    json_t *value = describe_frame(location);
    json_t *frames = location->inlined_at ? value_set(value, "inlined_at", json_array()) : NULL;
    for (const struct source_location *at = location->inlined_at; at; at = at->inlined_at)
        value_append(frames, describe_frame(at));
    return value;
}

static void add_locations(json_t *value, const struct finding *finding)
{
    if (finding->location)
        value_set(value, "location", value_location(finding->location));
    bool has_calls = false;
    FOR_EACH (step, finding->chain.steps)
        has_calls |= step->called_at != NULL;
    json_t *calls = has_calls ? value_set(value, "called_at", json_array()) : NULL;
    for (size_t i = 0; calls && i < finding->chain.steps.count; i++)
        value_append(calls, value_location(finding->chain.steps.items[i].called_at));
    const struct register_use *use = &finding->highest_register;
    if (use->name)
        value_set(value, "register", json_string(use->name));
    if (use->used_at)
        value_set(value, "first_used_at", value_location(use->used_at));
}

static json_t *describe_finding(const struct finding *finding)
{
    json_t *value = json_object();
    value_set(value, "rule", json_string(rules[finding->rule].name));
    value_set(value, "severity", json_string(severity_name(finding->severity)));
    value_set(value, "unit", finding->unit == NO_UNIT ? json_null() : value_number(finding->unit));
    value_set(value, "object", value_string(finding->object));
    value_set(value, "symbol", value_string(finding->symbol));
    value_set(value, "message", value_string(finding->message));
    if (finding->fix)
        value_set(value, "fix", value_string(finding->fix));
    json_t *chain = finding->chain.steps.count ? value_set(value, "chain", json_array()) : NULL;
    FOR_EACH (step, finding->chain.steps)
        value_append(chain, value_string(step->function));
    if (finding->chain.omitted)
        value_set(value, "chain_length",
                  value_number(finding->chain.steps.count + finding->chain.omitted));
    add_locations(value, finding);
    if (finding->suppressed_because)
        value_set(value, "reason", value_string(finding->suppressed_because));
    return value;
}

static void write_beginning(FILE *out, struct report *report)
{
    (void)report;
    fprintf(out, "{\"schema\": %d,\n\"units\": [", REPORT_SCHEMA);
}

static void write_unit(FILE *out, const struct report *report, struct unit *unit,
                       const struct findings *findings)
{
    (void)findings;
    json_t *members = json_object();
    value_set(members, "name", value_string(unit->name));
    value_set(members, "kind", json_string(unit_kind_name(unit->kind)));
    value_set(members, "target", value_string(unit->target_id));
    dumps_add(members, report->dumps, unit);
    fputs("\n{", out);
    json_dumpf(members, out, JSON_EMBED);
    json_decref(members);
    fputs(", \"kernels\": [", out);
    FOR_EACH (kernel, unit->kernels) {
        fputs(kernel == unit->kernels.items ? "\n  " : ",\n  ", out);
        value_write(out, value_kernel(unit, kernel));
    }
    fputs("]}", out);
}

static void write_end(FILE *out, struct report *report)
{
    if (report->selection)
        fputs("],\n\"resources\": [", out);
    FOR_EACH (row, report->table.rows) {
        fputs(row == report->table.rows.items ? "\n  " : ",\n  ", out);
        value_write(out, value_table_row(*row));
    }
    fputs("],\n\"findings\": [", out);
    FOR_EACH (finding, report->findings.all) {
        fputs(finding == report->findings.all.items ? "\n  " : ",\n  ", out);
        value_write(out, describe_finding(finding));
    }
    FOR_EACH (finding, report->findings.suppressed) {
        fputs(finding == report->findings.suppressed.items ? "],\n\"suppressed\": [\n  " : ",\n  ",
              out);
        value_write(out, describe_finding(finding));
    }
    fputs("],\n", out);
    if (json_object_size(report->file_dumps)) {
        json_dumpf(report->file_dumps, out, JSON_EMBED);
        fputs(",\n", out);
    }
    fputs("\"summary\": ", out);
    json_t *summary = json_object();
    value_set(summary, "units", value_number(report->unit_count));
    value_set(summary, "kernels", value_number(report->kernel_count));
    value_set(summary, "errors", value_number(findings_count(&report->findings, SEVERITY_ERROR)));
    value_set(summary, "warnings",
              value_number(findings_count(&report->findings, SEVERITY_WARNING)));
    if (report->unlocated)
        value_set(summary, "unlocated", value_number(report->unlocated));
    value_write(out, summary);
    fputs("}\n", out);
}

const struct format json_format = {.name = "json",
                                   .begin = write_beginning,
                                   .unit = write_unit,
                                   .between_units = ",",
                                   .end = write_end,
                                   .located = LOCATES_FINDINGS};
