/* The patterns by which users name functions and targets. */
#pragma once

#include "base/arena.h"

/* A symbol, with the spellings that were worked out so far. Set the first two fields. */
struct spellings {
    const char *symbol;
    struct arena *arena;
    const char *demangled[2];
};

/* Whether the glob matches the symbol, its demangled name, or that name without parameters. */
bool match_name(const char *glob, struct spellings *name);

/* A name such as "f(int*, a[2])" is not the glob that it looks like, so equality counts too. */
bool match_text(const char *glob, const char *text);

/*
 * The processor may be a glob. "gfx90a" takes "gfx90a:xnack+" too; a feature that is named must
 * be stated the same way.
 */
bool match_target(const char *wanted, const char *id);
