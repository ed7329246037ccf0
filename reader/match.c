#include "reader/match.h"

#include <fnmatch.h>
#include <stdio.h>

#include "base/text.h"

bool match_text(const char *glob, const char *text)
{
    return strcmp(glob, text) == 0 || fnmatch(glob, text, 0) == 0;
}

struct spellings spellings_of_function(const struct function *function, struct arena *arena)
{
    struct spellings name = {.symbol = function->name, .arena = arena};
    for (const struct alias *alias = function->aliases; alias; alias = alias->next) {
        struct spellings *other = ARENA_NEW(arena, struct spellings, 1);
        *other = (struct spellings){alias->symbol->name, arena, .alias = name.alias};
        name.alias = other;
    }
    return name;
}

static bool match_symbol(const char *glob, struct spellings *name)
{
    if (match_text(glob, name->symbol))
        return true;
    for (size_t i = 0; i < 2; i++) {
        if (!name->demangled[i])
            name->demangled[i] =
                (i ? text_demangle : text_demangle_name)(name->arena, name->symbol);
        if (name->demangled[i] != name->symbol && match_text(glob, name->demangled[i]))
            return true;
    }
    return false;
}

bool match_name(const char *glob, struct spellings *name)
{
    while (name && !match_symbol(glob, name))
        name = name->alias;
    return name != NULL;
}

bool match_target(const char *wanted, const char *id)
{
    char glob[64];
    char processor[64];
    size_t length = strcspn(wanted, ":");
    snprintf(glob, sizeof glob, "%.*s", (int)length, wanted);
    snprintf(processor, sizeof processor, "%.*s", (int)strcspn(id, ":"), id);
    if (!match_text(glob, processor))
        return false;
    for (wanted += length; *wanted; wanted += length) {
        length = 1 + strcspn(wanted + 1, ":");
        if (!memmem(id, strlen(id), wanted, length))
            return false;
    }
    return true;
}
