#include "callgraph/init.h"
#include "report/dump.h"

static const char *name_of(const struct unit *unit, const struct init_call *call,
                           struct arena *arena)
{
    if (call->node != NO_NODE)
        return unit->nodes.items[call->node].function->name;
    return call->slot.is_filled
               ? code_object_name_of(call->member->object, call->slot.target, arena)
               : NULL;
}

static json_t *describe_call(const struct unit *unit, const struct init_call *call,
                             struct arena *arena)
{
    json_t *entry = json_object();
    value_set(entry, "function", value_string(name_of(unit, call, arena)));
    value_set(entry, "priority",
              call->slot.priority == PRIORITY_UNNUMBERED ? json_null()
                                                         : json_integer(call->slot.priority));
    value_set(entry, "object", value_string(call->member->object->name));
    return entry;
}

static json_t *describe_stack(const struct unit_kernel *kernel)
{
    const struct need *need = &kernel->needs.of[RESOURCE_STACK];
    json_t *stack = json_object();
    value_set(stack, "at_least", value_number(need->figure[AT_LEAST]));
    value_set(stack, "at_most",
              need_is_bounded(need) ? value_number(need->figure[AT_MOST]) : json_null());
    return stack;
}

void dump_init(json_t *into, struct unit *unit)
{
    SCOPED(arena_release) struct arena scratch = {0};
    for (enum phase phase = 0; phase < PHASE_COUNT; phase++) {
        const struct unit_kernel *kernel = init_kernel(unit, phase);
        json_t *entry = value_set(into, phase_name(phase), json_object());
        value_set(entry, "kernel", value_string(kernel ? kernel->kernel->name : NULL));
        value_set(entry, "stack", kernel ? describe_stack(kernel) : json_null());
        json_t *list = value_set(entry, "calls", json_array());
        init_call_list calls = init_calls(unit, phase, &scratch);
        FOR_EACH (call, calls)
            value_append(list, describe_call(unit, call, &scratch));
    }
}
