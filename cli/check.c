/* `wavecheck check`. */
#include <stdlib.h>
#include <unistd.h>

#include "base/output_file.h"
#include "cli/analysis.h"
#include "cli/commands.h"
#include "cli/progress.h"

static bool wants_color(const struct options *options, FILE *out)
{
    if (options->color != COLOR_AUTO)
        return options->color == COLOR_ALWAYS;
    const char *no_color = getenv("NO_COLOR");
    return isatty(fileno(out)) && !(no_color && *no_color);
}

static struct error *open_report(struct output_file *file, const struct options *options)
{
    FOR_EACH (path, options->operands)
        if (options->output && output_file_would_replace(options->output, *path))
            return error_new("%s: the report would overwrite an input", options->output);
    return output_file_open(file, options->output);
}

/* A misspelt filter, or a run that checked nothing, must not look like a clean run. */
static struct error *check_filters_matched(const struct options *options,
                                           const struct report *report)
{
    if (options->targets.count && report->unit_count == 0)
        return error_new("no code object matches --target=%s", options->targets.items[0]);
    if (options->kernel_globs.count && report->kernel_count == 0)
        return error_new("no kernel matches '%s'", options->kernel_globs.items[0]);
    return report->has_checked ? NULL : error_new("no input holds AMDGPU machine code to check");
}

static enum exit_status judge(const struct options *options, const struct findings *findings)
{
    FOR_EACH (finding, findings->all)
        if (finding->severity >= options->fail_on)
            return EXIT_FINDINGS;
    return EXIT_CLEAN;
}

enum exit_status command_check(const struct options *options)
{
    if (!options->is_quiet)
        progress_enable();
    SCOPED(inputs_release) struct inputs inputs;
    inputs_open(&inputs, options->operands);
    if (!inputs_hold_work(&inputs))
        return EXIT_TROUBLE;
    SCOPED(output_file_release) struct output_file file = {0};
    struct error *err = open_report(&file, options);
    if (err)
        return complain(err);

    struct report report = {.format = options->format,
                            .dumps = options->dumps,
                            .selection = options->wants_resources ? &options->selection : NULL,
                            .has_color = wants_color(options, file.stream),
                            .is_quiet = options->is_quiet};
    analysis_run(options, &inputs, &report, file.stream);
    enum exit_status status = inputs.has_trouble ? EXIT_TROUBLE : judge(options, &report.findings);
    findings_release(&report.findings);
    err = output_file_commit(&file);
    if (!err)
        err = check_filters_matched(options, &report);
    return err ? complain(err) : status;
}
