/* --kernel and --target. */
#pragma once

#include "cli/options.h"

/* Whether some glob matches the symbol, its demangled name, or that name without parameters. */
bool filter_keeps_name(string_list globs, const char *symbol);

/* Whether the unit is for one of the wanted targets. With none, every unit is. */
bool filter_keeps_unit(string_list targets, const struct unit *unit);

/* Removes the kernels that no glob matches, and their findings. With no glob, keeps all. */
void filter_kernels(string_list globs, struct unit *unit, struct findings *findings);
