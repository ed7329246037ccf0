#include "report/dump.h"

void dump_resources(json_t *into, struct unit *unit)
{
    json_t *kernels = value_set(into, "kernels", json_array());
    FOR_EACH (kernel, unit->kernels)
        value_append(kernels, value_kernel(unit, kernel));
}
