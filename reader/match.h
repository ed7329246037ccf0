/* The patterns by which users name functions and targets. */
#pragma once

#include "reader/function.h"

/* A symbol, with the spellings that were worked out so far. Set the first two fields. */
struct spellings {
    const char *symbol;
    struct arena *arena;
    const char *demangled[2];
    struct spellings *alias; /* the next symbol at the same address */
};

struct spellings spellings_of_function(const struct function *function, struct arena *arena);

/*
 * Whether the glob matches the symbol, its demangled name, or that name without parameters.
 * Any alias will do.
 */
bool match_name(const char *glob, struct spellings *name);

/* A name such as "f(int*, a[2])" is not the glob that it looks like, so equality counts too. */
bool match_text(const char *glob, const char *text);

/*
 * The processor may be a glob. "gfx90a" takes "gfx90a:xnack+" too; a feature that is named must
 * be stated the same way.
 */
bool match_target(const char *wanted, const char *id);
