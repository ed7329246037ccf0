/* Exactly which roots reach each leaf of an acyclic graph. */
#pragma once

#include "callgraph/graph/graph.h"

enum { ROOTS_PER_WORD = 64 };

/* Bit i stands for roots.items[index * ROOTS_PER_WORD + i]. */
struct root_word {
    uint64_t bits;
    uint32_t index;
};

struct root_set {
    LIST(struct root_word) words; /* in rising order; none is zero */
    size_t count;
};

/*
 * By leaf: the leaves are the first `leaf_count` nodes. Every edge must lead to a lower node.
 * Cost: each word of roots visits once what its roots reach.
 */
struct root_set *graph_root_sets(struct arena *arena, const struct graph *graph, index_list roots,
                                 uint32_t leaf_count);

/* The places in `roots` of the set's first `most` members. */
index_list root_set_members(struct arena *arena, const struct root_set *set, size_t most);
