#include "cli/filter.h"

#include <fnmatch.h>

#include "base/text.h"

/* A name such as "f(int*, a[2])" is not the glob that it looks like, so equality counts too. */
static bool matches(string_list globs, const char *name)
{
    FOR_EACH (glob, globs)
        if (strcmp(*glob, name) == 0 || fnmatch(*glob, name, 0) == 0)
            return true;
    return false;
}

bool filter_keeps_name(string_list globs, const char *symbol)
{
    SCOPED(arena_release) struct arena scratch = {0};
    return matches(globs, symbol) || matches(globs, text_demangle(&scratch, symbol)) ||
           matches(globs, text_demangle_name(&scratch, symbol));
}

/* "gfx90a" takes "gfx90a:xnack+" too; a feature that is named must be stated the same way. */
static bool is_wanted_target(const char *wanted, const char *id)
{
    size_t length = strcspn(wanted, ":");
    if (length != strcspn(id, ":") || strncmp(wanted, id, length) != 0)
        return false;
    for (wanted += length; *wanted; wanted += length) {
        length = 1 + strcspn(wanted + 1, ":");
        if (!memmem(id, strlen(id), wanted, length))
            return false;
    }
    return true;
}

bool filter_keeps_target(string_list targets, const char *id)
{
    FOR_EACH (target, targets)
        if (is_wanted_target(*target, id))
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
