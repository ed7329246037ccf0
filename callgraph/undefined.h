/* The symbols that a unit uses and does not define, and what depends on them. */
#pragma once

#include "callgraph/unit.h"

struct undefined_symbol {
    struct definition use;          /* its first mention */
    uint64_t used_at;               /* an address in the code of that member; 0 for data alone */
    bool is_reached;                /* by a kernel, a constructor or an exported symbol */
    struct reachers kernels;        /* the nodes of some kernels that reach it */
    const struct image *defined_in; /* a relocatable for another processor that has it, or NULL */
};

typedef LIST(struct undefined_symbol) undefined_list;

/* Leaves out what the linker defines, and weak symbols before the link. */
undefined_list undefined_find(struct unit *unit);
