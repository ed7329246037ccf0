/* The places in machine code that stand behind a chain. */
#pragma once

#include "callgraph/resources.h"
#include "reader/source.h"

/* The call that leads from `step` to the next; empty when only a record tells of it. */
struct code_site site_of_call(const struct unit *unit, const struct path *step);

/*
 * The first use of the highest register that `node` adds to `resource`. Empty when the resource
 * is no register or the function uses none.
 */
struct code_site site_of_highest_register(const struct unit *unit, uint32_t node,
                                          enum resource resource);

/* The kernel's first spill, of METRIC_VGPR_SPILLS or METRIC_SGPR_SPILLS; empty with none. */
struct code_site site_of_first_spill(const struct unit *unit, const struct unit_kernel *kernel,
                                     const struct resource_row *row, enum metric metric);

/* "v99", for a site from site_of_highest_register(). */
const char *site_register_name(const struct code_site *site, struct arena *arena);
