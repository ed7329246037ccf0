#include "callgraph/sites.h"

#include <inttypes.h>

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

const char *site_register_name(const struct code_site *site, struct arena *arena)
{
    const char *bank = site->landmark == LANDMARK_VGPR   ? "v"
                       : site->landmark == LANDMARK_AGPR ? "a"
                                                         : "s";
    return arena_printf(arena, "%s%" PRIu64, bank, site->figure - 1);
}
