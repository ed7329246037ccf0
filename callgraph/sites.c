#include "callgraph/sites.h"

#include <inttypes.h>

#include "base/numbers.h"
#include "callgraph/call_graph.h"
#include "reader/landmark.h"

struct code_site site_of_call(const struct unit *unit, const struct path *step)
{
    return site_of_instruction(unit->nodes.items[step->node].member->object,
                               unit->calls->sites.items[step->label].address);
}

struct code_site site_of_highest_register(const struct unit *unit, uint32_t node,
                                          enum resource resource)
{
    if (node == NO_NODE)
        return (struct code_site){0};
    const struct node *user = &unit->nodes.items[node];
    const struct summary *summary = user->function->summary;
    if (resource == RESOURCE_VGPR)
        resource = summary->agprs > summary->vgprs ? RESOURCE_AGPR : RESOURCE_ARCH_VGPR;
    enum landmark landmark = resource == RESOURCE_ARCH_VGPR ? LANDMARK_VGPR
                             : resource == RESOURCE_AGPR    ? LANDMARK_AGPR
                                                            : LANDMARK_SGPR;
    if (landmark == LANDMARK_SGPR && resource != RESOURCE_SGPR)
        return (struct code_site){0};
    uint64_t count = needs_own_figure(unit, node, resource);
    return count ? site_in_function(user->member->object, user->function, landmark, count)
                 : (struct code_site){0};
}

struct code_site site_of_first_spill(const struct unit *unit, const struct unit_kernel *kernel,
                                     const struct resource_row *row, enum metric metric)
{
    enum { SLOT_BYTES = 4, MOST_PADDING = 64 };
    const struct function *function = kernel->kernel->function;
    if (!function || row->figure[metric] == 0)
        return (struct code_site){0};
    /* The slots end the frame, and there are no more of them than spills. */
    bool calls = function->summary->calls.count || function->summary->indirect_calls.count;
    uint64_t frame = calls ? needs_own_figure(unit, kernel->node, RESOURCE_STACK)
                           : kernel->kernel->grant.figures.stack_bytes;
    uint64_t slots =
        add_saturating(multiply_saturating(row->figure[metric], SLOT_BYTES), MOST_PADDING);
    return site_in_function(kernel->member->object, function,
                            metric == METRIC_VGPR_SPILLS ? LANDMARK_VGPR_SPILL
                                                         : LANDMARK_SGPR_SPILL,
                            frame - min_u64(frame, slots));
}

const char *site_register_name(const struct code_site *site, struct arena *arena)
{
    const char *bank = site->landmark == LANDMARK_VGPR   ? "v"
                       : site->landmark == LANDMARK_AGPR ? "a"
                                                         : "s";
    return arena_printf(arena, "%s%" PRIu64, bank, site->figure - 1);
}
