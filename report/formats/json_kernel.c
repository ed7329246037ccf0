#include "report/formats/json_kernel.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/numbers.h"
#include "callgraph/witness.h"
#include "report/value.h"

/* As value_number() has it, so that any JSON reader with 64-bit integers takes the figure. */
static uint64_t capped(uint64_t figure)
{
    return min_u64(figure, INT64_MAX);
}

static const char *truth(bool value)
{
    return value ? "true" : "false";
}

static void write_number_or_null(FILE *out, bool is_known, uint64_t figure)
{
    if (is_known)
        fprintf(out, "%" PRIu64, capped(figure));
    else
        fputs("null", out);
}

static void write_figures(FILE *out, const struct figures *figures)
{
    fprintf(out,
            "{\"vgpr\": %" PRIu64 ", \"agpr\": %" PRIu64 ", \"sgpr\": %" PRIu64
            ", \"stack\": %" PRIu64 ", \"lds\": %" PRIu64 ", \"dynamic_stack\": %s}",
            capped(figures->vgprs), capped(figures->agprs), capped(figures->sgprs),
            capped(figures->stack_bytes), capped(figures->lds_bytes),
            truth(figures->has_dynamic_stack));
}

static void write_need(FILE *out, const struct unit *unit, const char *quoted_kernel,
                       const struct need *need)
{
    fprintf(out, "{\"at_least\": %" PRIu64 ", \"at_most\": ", capped(need->figure[AT_LEAST]));
    write_number_or_null(out, need_is_bounded(need), need->figure[AT_MOST]);
    fprintf(out, ", \"chain\": [%s", quoted_kernel);
    struct chain_view view = chain_view_of(need->chain[AT_LEAST]);
    for (size_t i = 1; i < view.count; i++) {
        fputs(", ", out);
        value_write(out, value_string(unit->nodes.items[view.steps[i]->node].function->name));
    }
    fputc(']', out);
    if (view.omitted)
        fprintf(out, ", \"chain_length\": %zu", view.count + view.omitted);
    const char *lead = ", \"open\": [";
    for (enum open_end end = 0; end < OPEN_END_COUNT; end++) {
        if (need->open_ends >> end & 1) {
            fprintf(out, "%s\"%s\"", lead, open_end_name(end));
            lead = ", ";
        }
    }
    fputs(need_is_bounded(need) ? "}" : "]}", out);
}

static void write_resources(FILE *out, const struct resource_row *row)
{
    fputs("\"resources\": {", out);
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++) {
        fprintf(out, "%s\"%s\": ", metric ? ", " : "", metric_name(metric));
        write_number_or_null(out, resource_row_has(row, metric), row->figure[metric]);
    }
    fprintf(out, ", \"stack_open\": %s", truth(row->is_stack_open));
    const struct occupancy *occupancy = &row->occupancy;
    if (resource_row_has(row, METRIC_OCCUPANCY))
        fprintf(out,
                ", \"max_occupancy\": %u, \"limited_by\": \"%s\", \"to_save\": %" PRIu64
                ", \"next_occupancy\": %u",
                occupancy->most_waves, occupancy_limit_name(occupancy->limit),
                capped(occupancy->to_save), occupancy->next_waves);
    fputc('}', out);
}

void json_write_kernel(FILE *out, const struct unit *unit, const struct unit_kernel *kernel)
{
    const struct kernel_metadata *metadata = kernel->kernel->metadata;
    char *name = value_text(value_string(kernel->kernel->name));
    fprintf(out, "{\"name\": %s, \"declared\": %s", name, metadata ? "" : "null");
    if (metadata) {
        struct figures declared = kernel_metadata_figures(metadata);
        write_figures(out, &declared);
    }
    fputs(", \"allocated\": ", out);
    write_figures(out, &kernel->kernel->grant.figures);
    for (enum resource resource = 0; resource < REPORTED_RESOURCE_COUNT; resource++) {
        fprintf(out, ", %s\"%s\": ", resource ? "" : "\"needed\": {", resource_name(resource));
        write_need(out, unit, name, &kernel->needs.of[resource]);
    }
    fputs("}, ", out);
    struct resource_row row = resource_row_of(unit, kernel);
    write_resources(out, &row);
    fputc('}', out);
    free(name);
}

void json_write_table_row(FILE *out, const struct table_row *row)
{
    fputs("{\"name\": ", out);
    value_write(out, value_string(row->kernel));
    fprintf(out, ", \"unit\": %zu, \"target\": \"%s\", ", row->unit_index, row->target);
    write_resources(out, &row->resources);
    fputc('}', out);
}
