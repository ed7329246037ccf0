#include "cli/analysis.h"

#include <stdlib.h>

#include "base/parallel.h"
#include "cli/filter.h"
#include "cli/plan.h"
#include "validate/validate.h"

/* What is left of a unit while it waits for its turn in the report. */
struct outcome {
    bool is_reported;
    size_t kernel_count;
    struct findings findings;
    struct resource_table table;
    char *piece;
    size_t piece_size;
};

struct analysis {
    const struct options *options;
    struct report *report;
    FILE *out;
    plan_list plans;
    struct outcome *outcomes;
    struct locator *locator;
};

static void render(const struct report *report, struct unit *unit, struct outcome *outcome)
{
    if (!report->format->unit)
        return;
    FILE *piece = must_allocate(open_memstream(&outcome->piece, &outcome->piece_size));
    report->format->unit(piece, report, unit, &outcome->findings);
    must_allocate(fclose(piece) == 0 ? outcome->piece : NULL);
}

static void check_unit(void *context, size_t index)
{
    const struct analysis *analysis = context;
    const struct options *options = analysis->options;
    struct outcome *outcome = &analysis->outcomes[index];
    SCOPED(unit_release) struct unit unit;
    unit_load(&unit, &analysis->plans.items[index], &options->read);
    if (!filter_keeps_unit(options->targets, &unit))
        return;

    struct check check = {&options->check, &outcome->findings, &unit};
    validate_objects(&check);
    unit_analyse(&unit);
    validate_unit(&check);

    filter_kernels(options->kernel_globs, &unit, &outcome->findings);
    render(analysis->report, &unit, outcome);
    if (analysis->report->selection)
        resource_table_add(&outcome->table, &unit, analysis->report->selection);
    outcome->kernel_count = unit.kernels.count;
    outcome->is_reported = true;
}

static void report_unit(void *context, size_t index)
{
    const struct analysis *analysis = context;
    struct report *report = analysis->report;
    struct outcome *outcome = &analysis->outcomes[index];
    if (!outcome->is_reported)
        return;
    if (report->unit_count && report->format->between_units)
        fputs(report->format->between_units, analysis->out);
    if (outcome->piece_size)
        fwrite(outcome->piece, 1, outcome->piece_size, analysis->out);
    free(outcome->piece);
    locator_locate(analysis->locator, &outcome->findings);
    resource_table_take(&report->table, &outcome->table, report->unit_count);
    findings_take(&report->findings, &outcome->findings, report->unit_count++);
    report->kernel_count += outcome->kernel_count;
}

static void check_containers(const struct options *options, const struct inputs *inputs,
                             struct report *report)
{
    struct findings findings = {0};
    struct check check = {&options->check, &findings, NULL};
    FOR_EACH (image, inputs->images)
        if (image->kind != IMAGE_CODE_OBJECT)
            validate_defect(&check, image->name, &image->defect);
    findings_take(&report->findings, &findings, NO_UNIT);
}

void analysis_run(const struct options *options, const struct inputs *inputs, struct report *report,
                  FILE *out)
{
    SCOPED(arena_release) struct arena arena = {0};
    SCOPED(locator_release)
    struct locator locator = locator_start(options->source_lines, report->format->located);
    struct analysis analysis = {
        .options = options, .report = report, .out = out, .locator = &locator};
    analysis.plans = plan_units(&arena, inputs->images, options->grouping);
    analysis.outcomes = ARENA_NEW(&arena, struct outcome, analysis.plans.count);
    if (report->format->begin)
        report->format->begin(out, report);
    check_containers(options, inputs, report);
    parallel_for_ordered(analysis.plans.count, check_unit, report_unit, &analysis);
    report->unlocated = locator.left_out;
    if (report->selection)
        resource_table_finish(&report->table, report->selection);
    if (report->format->end)
        report->format->end(out, report);
    resource_table_release(&report->table);
}
