#include <inttypes.h>

#include "base/numbers.h"
#include "callgraph/lds.h"
#include "report/dump.h"

/* Thousands of kernels may share thousands of variables, so the list is cut. */
static json_t *list_kernels(const struct unit *unit, const struct lds_variable *variable)
{
    enum { MOST_LISTED = 16 };
    SCOPED(arena_release) struct arena scratch = {0};
    index_list kernels = root_set_members(&scratch, &variable->kernels, MOST_LISTED);
    json_t *names = json_array();
    FOR_EACH (index, kernels)
        value_append(names, value_string(unit->kernels.items[*index].kernel->name));
    return names;
}

static json_t *describe_variable(const struct unit *unit, const struct lds_variable *variable)
{
    static const char *const kinds[] = {"static", "dynamic", "barrier"};
    json_t *entry = json_object();
    value_set(entry, "name", value_string(variable->definition.symbol->name));
    value_set(entry, "kind", json_string(kinds[variable->kind]));
    if (variable->kind == LDS_BARRIER) {
        value_set(entry, "value", value_printf("%#" PRIx64, variable->value));
        value_set(entry, "first_id", value_number(lds_first_barrier(variable)));
        value_set(entry, "ids", value_number(lds_barrier_count(variable)));
    } else {
        value_set(entry, "offset", value_number(variable->value));
        value_set(entry, "size", value_number(variable->size));
        value_set(entry, "alignment",
                  variable->is_placed ? json_null() : value_number(variable->alignment));
    }
    value_set(entry, "fixed", json_boolean(variable->is_placed));
    value_set(entry, "kernel_count", value_number(variable->kernels.count));
    value_set(entry, "kernels", list_kernels(unit, variable));
    return entry;
}

static json_t *describe_kernel(const struct unit_kernel *kernel)
{
    json_t *entry = json_object();
    value_set(entry, "name", value_string(kernel->kernel->name));
    value_set(entry, "allocated", value_number(kernel->kernel->grant.figures.lds_bytes));
    value_set(entry, "size", value_number(kernel->lds.bytes));
    value_set(entry, "barriers", value_number(kernel->lds.barriers));
    value_set(entry, "barrier_blocks",
              value_number(divide_up(kernel->lds.barriers, BARRIERS_PER_BLOCK)));
    return entry;
}

void dump_lds(json_t *into, struct unit *unit)
{
    json_t *lds = value_set(into, "lds", json_object());
    json_t *variables = value_set(lds, "variables", json_array());
    if (unit->lds)
        FOR_EACH (variable, unit->lds->variables)
            value_append(variables, describe_variable(unit, variable));
    json_t *kernels = value_set(lds, "kernels", json_array());
    FOR_EACH (kernel, unit->kernels)
        value_append(kernels, describe_kernel(kernel));
}
