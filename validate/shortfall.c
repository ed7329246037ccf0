#include "validate/shortfall.h"

struct finding *shortfall_report(struct check *check, const struct unit_kernel *kernel,
                                 const struct need *need, struct allowance allowance)
{
    enum bound bound = allowance.granted < need->figure[AT_LEAST] ? AT_LEAST : AT_MOST;
    /* An open end can only raise the figure, but the known code of a partial unit may not stay. */
    bool is_doubtful = !need_is_bounded(need) && check->unit->kind == UNIT_PARTIAL;
    if (allowance.granted >= need->figure[bound] || (bound == AT_MOST && is_doubtful))
        return NULL;
    struct finding *finding = check_report_kernel(
        check, allowance.rule, kernel->kernel, "%s %s but is allocated %" PRIu64 "%s",
        bound == AT_LEAST ? "needs" : "may need",
        check_amount(check, need->figure[bound], allowance.resource), allowance.granted,
        allowance.where);
    finding->severity = bound == AT_LEAST ? SEVERITY_ERROR : SEVERITY_WARNING;
    finding->fix = check_advise_on_chain(
        check, kernel, need->chain[bound],
        check_text(check, "%s high enough for %" PRIu64, allowance.directive, need->figure[bound]));
    check_show_need(check, finding, kernel, need->chain[bound], allowance.resource);
    return finding;
}

const struct needs *shortfall_needs_to_cover(const struct check *check,
                                             const struct unit_kernel *kernel,
                                             struct needs *storage)
{
    if (!check_expects_own_figures(check, kernel))
        return &kernel->needs;
    *storage = needs_of_kernel_alone(check->unit, kernel);
    return storage;
}
