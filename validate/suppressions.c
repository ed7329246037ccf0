/* Suppressions, and entries of the configuration that match nothing. */
#include "reader/match.h"
#include "validate/policy.h"

static bool suppresses(const struct suppression *suppression, const struct finding *finding,
                       struct spellings *name)
{
    if (!match_text(suppression->rule, rules[finding->rule].name) ||
        (suppression->object && !match_text(suppression->object, finding->object)))
        return false;
    if (suppression->target &&
        !(finding->target && match_target(suppression->target, finding->target)))
        return false;
    if (suppression->kernel && !(finding->is_about_kernel && match_name(suppression->kernel, name)))
        return false;
    return !suppression->symbol || (finding->symbol && match_name(suppression->symbol, name));
}

/* Every suppression that matches counts as used; the first gives the reason. */
static const char *reason_to_suppress(const struct policy *policy, const struct finding *finding)
{
    SCOPED(arena_release) struct arena scratch = {0};
    struct spellings name = {.symbol = finding->symbol, .arena = &scratch};
    const char *reason = NULL;
    FOR_EACH (suppression, policy->suppressions) {
        if (!suppresses(suppression, finding, &name))
            continue;
        config_entry_use(&suppression->entry);
        reason = reason ? reason : suppression->reason;
    }
    return reason;
}

void policy_suppress(struct check *check)
{
    const struct policy *policy = check->options->policy;
    struct findings *findings = check->findings;
    if (!policy || policy->suppressions.count == 0)
        return;
    size_t kept = 0;
    FOR_EACH (finding, findings->all) {
        const char *reason = reason_to_suppress(policy, finding);
        if (reason) {
            finding->suppressed_because = check_text(check, "%s", reason);
            *LIST_PUSH(&findings->arena, findings->suppressed) = *finding;
        } else {
            findings->all.items[kept++] = *finding;
        }
    }
    findings->all.count = kept;
}

static void report_entry(struct check *check, const struct config_entry *entry, const char *message)
{
    struct finding *finding =
        check_report(check, RULE_CONFIG_ENTRY_UNUSED, check->options->policy->path, "%s", message);
    struct source_location *location =
        ARENA_NEW(&check->findings->arena, struct source_location, 1);
    *location = (struct source_location){.file = finding->object, .line = entry->line};
    finding->location = location;
    finding->cause = check_text(check, "%" PRIu32 " %s", entry->line, message);
}

static void report_unused_targets(struct check *check, const struct stated_targets *stated)
{
    if (!stated->entry.is_used) {
        report_entry(check, &stated->entry,
                     check_text(check, "'%s' matches no function that makes an indirect call",
                                stated->caller));
        return;
    }
    for (size_t i = 0; i < stated->targets.count; i++)
        if (!stated->is_target_found[i])
            report_entry(check, &stated->entry,
                         check_text(check,
                                    "target '%s' matches no function, so the calls stay open",
                                    stated->targets.items[i]));
}

static void report_unused_suppression(struct check *check, const struct suppression *suppression)
{
    /* This one cannot be used before now. */
    if (strcmp(suppression->rule, rules[RULE_CONFIG_ENTRY_UNUSED].name) == 0)
        return;
    bool names_rule = false;
    for (size_t i = 0; i < RULE_COUNT; i++)
        names_rule |= match_text(suppression->rule, rules[i].name);
    report_entry(
        check, &suppression->entry,
        names_rule
            ? check_text(check, "the suppression of '%s' matches no finding", suppression->rule)
            : check_text(check, "no rule is named '%s'; `wavecheck explain` lists them",
                         suppression->rule));
}

void policy_report_unused(struct check *check)
{
    const struct policy *policy = check->options->policy;
    if (!policy)
        return;
    FOR_EACH (budget, policy->budgets)
        if (!budget->entry.is_used)
            report_entry(check, &budget->entry,
                         check_text(check,
                                    "the budget for '%s'%s%s matches no kernel, or later ones "
                                    "replace all its limits",
                                    budget->kernel ? budget->kernel : "*",
                                    budget->target ? " on " : "",
                                    budget->target ? budget->target : ""));
    FOR_EACH (limit, policy->assumptions.recursion)
        if (!limit->entry.is_used)
            report_entry(check, &limit->entry,
                         check_text(check,
                                    "'%s' matches no recursive function, or a later entry "
                                    "replaces its depth",
                                    limit->function));
    FOR_EACH (stated, policy->assumptions.indirect_calls)
        report_unused_targets(check, stated);
    FOR_EACH (suppression, policy->suppressions)
        if (!suppression->entry.is_used)
            report_unused_suppression(check, suppression);
}
