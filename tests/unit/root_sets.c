/* Root sets on seeded random acyclic graphs, against one search for each root. */
#include "callgraph/graph/root_sets.h"

#include <criterion/criterion.h>

#include "tests/unit/random.h"

static struct graph random_acyclic(struct arena *arena, uint64_t *state, uint32_t count)
{
    edge_list edges = {0};
    for (uint32_t left = random_below(state, 3 * count); left; left--) {
        struct edge edge = {.from = random_below(state, count), .to = random_below(state, count)};
        if (edge.to < edge.from)
            *LIST_PUSH(arena, edges) = edge;
    }
    return graph_build(arena, count, edges);
}

static void compare_with_searches(uint64_t seed)
{
    SCOPED(arena_release) struct arena arena = {0};
    uint64_t state = seed;
    uint32_t count = 1 + random_below(&state, 300);
    uint32_t leaves = 1 + random_below(&state, count);
    struct graph graph = random_acyclic(&arena, &state, count);
    index_list roots = {0};
    for (uint32_t left = random_below(&state, 200); left; left--)
        *LIST_PUSH(&arena, roots) = random_below(&state, count);

    index_list *expected = ARENA_NEW(&arena, index_list, leaves);
    for (uint32_t i = 0; i < roots.count; i++) {
        const bool *reached = graph_reachable(&arena, &graph, (index_list){roots.items + i, 1, 1});
        for (uint32_t leaf = 0; leaf < leaves; leaf++)
            if (reached[leaf])
                *LIST_PUSH(&arena, expected[leaf]) = i;
    }
    const struct root_set *sets = graph_root_sets(&arena, &graph, roots, leaves);
    for (uint32_t leaf = 0; leaf < leaves; leaf++) {
        index_list found = root_set_members(&arena, &sets[leaf], SIZE_MAX);
        bool is_same = sets[leaf].count == expected[leaf].count && found.count == sets[leaf].count;
        for (size_t i = 0; is_same && i < found.count; i++)
            is_same = found.items[i] == expected[leaf].items[i];
        cr_assert(is_same, "seed %u, leaf %u", (unsigned)seed, leaf);
    }
}

Test(graph, root_sets_hold_exactly_the_roots_that_reach)
{
    for (uint64_t seed = 0; seed < 100; seed++)
        compare_with_searches(seed);
}
