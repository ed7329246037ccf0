#include "callgraph/unit.h"

#include "base/input_file.h"
#include "base/parallel.h"
#include "callgraph/call_graph.h"
#include "callgraph/lds.h"
#include "callgraph/link.h"

struct loading {
    struct unit *unit;
    const struct read_options *options;
};

static void open_object(void *context, size_t index)
{
    struct unit *unit = ((struct loading *)context)->unit;
    code_object_open(&unit->objects.items[index], unit->plan->images.items[index]);
}

static void read_member(void *context, size_t index)
{
    const struct loading *loading = context;
    code_object_read(loading->unit->members.items[index].object, loading->options);
}

/* As lld does: "any" gives way to on or off. A conflict is left for validation to report. */
static enum feature merge_feature(enum feature merged, enum feature added)
{
    return merged == FEATURE_ANY && added != FEATURE_UNSUPPORTED ? added : merged;
}

static void name_unit(struct unit *unit)
{
    enum { MOST_NAMED = 4 };
    string_list names = {0};
    unit->target = unit->objects.items[0].target;
    FOR_EACH (member, unit->members) {
        const struct target *target = &member->object->target;
        if (member->index == 0)
            unit->target = *target;
        unit->target.xnack = merge_feature(unit->target.xnack, target->xnack);
        unit->target.sramecc = merge_feature(unit->target.sramecc, target->sramecc);
        *LIST_PUSH(&unit->arena, names) = member->object->name;
    }
    unit->name = string_list_join(&unit->arena, names, " + ", MOST_NAMED);
    unit->target_id = target_id(&unit->target, &unit->arena);
}

static void list_nodes(struct unit *unit)
{
    size_t count = 0;
    FOR_EACH (member, unit->members)
        count += member->object->functions.count;
    LIST_RESERVE(&unit->arena, unit->nodes, count);
    FOR_EACH (member, unit->members) {
        member->first_node = (uint32_t)unit->nodes.count;
        FOR_EACH (function, member->object->functions) {
            bool is_live = function->symbol ? link_keeps_symbol(member, function->symbol)
                                            : link_keeps_section(member, function->section);
            *LIST_PUSH(&unit->arena, unit->nodes) = (struct node){function, member, is_live};
        }
    }
}

static void list_kernels(struct unit *unit)
{
    FOR_EACH (member, unit->members) {
        LIST_RESERVE(&unit->arena, unit->kernels, member->object->kernels.count);
        FOR_EACH (kernel, member->object->kernels) {
            if (!link_keeps_symbol(member, kernel->symbol))
                continue;
            struct unit_kernel *added = LIST_PUSH(&unit->arena, unit->kernels);
            added->kernel = kernel;
            added->member = member;
            added->node = member_node(member, kernel->function);
        }
    }
}

void unit_load(struct unit *unit, const struct unit_plan *plan, const struct read_options *options)
{
    *unit = (struct unit){.plan = plan, .kind = plan->kind};
    struct loading loading = {unit, options};
    LIST_RESERVE(&unit->arena, unit->objects, plan->images.count);
    unit->objects.count = plan->images.count;
    parallel_for(unit->objects.count, open_object, &loading);
    link_resolve_symbols(unit);
    parallel_for(unit->members.count, read_member, &loading);
    name_unit(unit);
    list_nodes(unit);
    list_kernels(unit);
}

void unit_analyse(struct unit *unit)
{
    unit->calls = call_graph_build(unit);
    lds_lay_out(unit);
    needs_compute(unit);
}

void unit_release(struct unit *unit)
{
    FOR_EACH (object, unit->objects) {
        /* Mapped pages count as memory in use, and a large library has gigabytes of them. */
        if (object->image->is_mapped && unit->kind == UNIT_LINKED)
            input_file_drop_pages(object->image->bytes);
        code_object_release(object);
    }
    arena_release(&unit->arena);
}

const char *unit_kind_name(enum unit_kind kind)
{
    static const char *const names[] = {"link", "partial", "linked"};
    return names[kind];
}

bool unit_is_incomplete(const struct unit *unit)
{
    FOR_EACH (member, unit->members)
        if (!member->object->is_readable)
            return true;
    return false;
}
