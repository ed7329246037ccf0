/* The text report: findings as a compiler prints them. */
#include "base/text.h"

#include "base/numbers.h"
#include "report/dump.h"
#include "report/problems.h"

struct printer {
    FILE *out;
    bool has_color;
    struct arena arena;
};

static const char *safe(struct printer *printer, const char *text)
{
    return text_printable(&printer->arena, bytes_of_string(text));
}

static void print_styled(struct printer *printer, const char *style, const char *text)
{
    if (printer->has_color)
        fprintf(printer->out, "\033[%sm%s\033[0m", style, text);
    else
        fputs(text, printer->out);
}

static void print_headline(struct printer *printer, const struct finding *finding)
{
    print_styled(printer, "1", safe(printer, finding->object));
    fputs(": ", printer->out);
    print_styled(printer, finding->severity == SEVERITY_ERROR ? "1;31" : "1;35",
                 severity_name(finding->severity));
    fputs(": ", printer->out);
    print_styled(printer, "1", safe(printer, finding->message));
    if (finding->is_about_kernel && finding->target)
        fprintf(printer->out, " on %s", finding->target);
    fprintf(printer->out, " [%s]\n", rules[finding->rule].name);
}

static void print_chain(struct printer *printer, const struct chain *chain)
{
    enum { WIDEST_COLUMN = 48, BRANCH_WIDTH = 3 };
    size_t count = chain->steps.count;
    const char **names = ARENA_NEW(&printer->arena, const char *, count);
    size_t name_width = 0;
    size_t object_width = 0;
    for (size_t i = 0; i < count; i++) {
        names[i] = safe(printer, text_demangle(&printer->arena, chain->steps.items[i].function));
        name_width = max_u64(name_width, strlen(names[i]) + (i ? BRANCH_WIDTH : 0));
        object_width = max_u64(object_width, strlen(chain->steps.items[i].object));
    }
    for (size_t i = 0; i < count; i++) {
        const struct chain_step *step = &chain->steps.items[i];
        if (chain->omitted && i == chain->omitted_after)
            fprintf(printer->out, "    ... %zu more calls\n", chain->omitted);
        const char *details = arena_printf(&printer->arena, "%s%s%s%s", step->figure ? "   " : "",
                                           step->figure ? step->figure : "",
                                           step->is_called_indirectly ? "   indirect call" : "",
                                           step->is_tail_called ? "   tail call" : "");
        fprintf(printer->out, "    %s%-*s   %-*s%s\n", i ? "└─ " : "",
                (int)min_u64(name_width, WIDEST_COLUMN) - (i ? BRANCH_WIDTH : 0), names[i],
                *details ? (int)min_u64(object_width, WIDEST_COLUMN) : 0,
                safe(printer, step->object), details);
    }
}

static void print_problem(struct printer *printer, const struct problem *problem)
{
    print_headline(printer, problem->first);
    print_chain(printer, &problem->first->chain);
    const char *others = problem_describe_others(problem, &printer->arena);
    if (others)
        fprintf(printer->out, "  %s\n", safe(printer, others));
    if (problem->first->fix) {
        print_styled(printer, "1;32", "  fix:");
        fprintf(printer->out, " %s\n", safe(printer, problem->first->fix));
    }
}

static void print_summary(FILE *out, const struct report *report)
{
    size_t errors = findings_count(&report->findings, SEVERITY_ERROR);
    size_t warnings = findings_count(&report->findings, SEVERITY_WARNING);
    if (errors)
        fprintf(out, "%zu error%s%s", errors, text_plural(errors), warnings ? " and " : "");
    if (warnings)
        fprintf(out, "%zu warning%s", warnings, text_plural(warnings));
    fprintf(out, "%s in %zu kernel%s, %zu unit%s\n", errors || warnings ? "" : "no findings",
            report->kernel_count, text_plural(report->kernel_count), report->unit_count,
            text_plural(report->unit_count));
}

static void print_dumps(FILE *out, const struct report *report, struct unit *unit,
                        const struct findings *findings)
{
    (void)findings;
    if (!report->dumps)
        return;
    SCOPED(arena_release) struct arena scratch = {0};
    fprintf(out, "%s (%s, %s):\n", text_printable(&scratch, bytes_of_string(unit->name)),
            unit_kind_name(unit->kind), unit->target_id);
    json_t *members = json_object();
    dumps_add(members, report->dumps, unit);
    value_write_outline(out, members, 2);
    json_decref(members);
}

static void print_findings(FILE *out, struct report *report)
{
    struct printer printer = {.out = out, .has_color = report->has_color};
    if (report->selection)
        resource_table_print(out, &report->table, report->selection->is_sorted);
    problem_list problems = problems_of(&report->findings, &printer.arena);
    FOR_EACH (problem, problems)
        print_problem(&printer, *problem);
    if (!report->is_quiet)
        print_summary(out, report);
    arena_release(&printer.arena);
}

const struct format text_format = {.name = "text", .unit = print_dumps, .end = print_findings};
