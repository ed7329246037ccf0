/* The places in machine code that stand behind a chain. */
#pragma once

#include "callgraph/unit.h"
#include "reader/source.h"

/* The call that leads from `step` to the next; empty when only a record tells of it. */
struct code_site site_of_call(const struct unit *unit, const struct path *step);

/*
 * The first use of the highest register that `node` adds to `resource`. Empty when the resource
 * is no register or the function uses none.
 */
struct code_site site_of_highest_register(const struct unit *unit, uint32_t node,
                                          enum resource resource);

/* "v99", for a site from site_of_highest_register(). */
const char *site_register_name(const struct code_site *site, struct arena *arena);
