#include "cli/filter.h"

#include "reader/match.h"

bool filter_keeps_name(string_list globs, const char *symbol)
{
    SCOPED(arena_release) struct arena scratch = {0};
    struct spellings name = {.symbol = symbol, .arena = &scratch};
    FOR_EACH (glob, globs)
        if (match_name(*glob, &name))
            return true;
    return false;
}

bool filter_keeps_target(string_list targets, const char *id)
{
    FOR_EACH (target, targets)
        if (match_target(*target, id))
            return true;
    return targets.count == 0;
}

void filter_kernels(string_list globs, struct unit *unit, struct findings *findings)
{
    if (globs.count == 0)
        return;
    size_t kept = 0;
    FOR_EACH (kernel, unit->kernels)
        if (filter_keeps_name(globs, kernel->kernel->name))
            unit->kernels.items[kept++] = *kernel;
    unit->kernels.count = kept;
    kept = 0;
    FOR_EACH (finding, findings->all)
        if (!finding->is_about_kernel || filter_keeps_name(globs, finding->symbol))
            findings->all.items[kept++] = *finding;
    findings->all.count = kept;
}
