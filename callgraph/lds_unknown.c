/* LDS addresses that another compilation chose. */
#include "callgraph/lds.h"
#include "callgraph/witness.h"

const struct path *lds_find_unknown(struct unit *unit, const struct unit_kernel *kernel)
{
    return witness_foreign_callee(unit, kernel, AT_MOST, FACT_FIXED_LDS);
}
