/*
 * Directed graphs and the algorithms on them. Nothing here knows of GPUs.
 *
 * Ownership: every result lives in the arena that the call is given.
 * Cost: linear in nodes and edges, with no recursion.
 */
#pragma once

#include "base/list.h"

struct edge {
    uint32_t from;
    uint32_t to;
    uint32_t label;  /* the caller's own */
    bool is_handoff; /* `to` takes the place of `from`, so their weights do not add */
};

typedef LIST(struct edge) edge_list;

struct graph {
    uint32_t node_count;
    uint32_t first_junction; /* this node and those after it only join others: paths omit them */
    edge_list edges;         /* sorted by `from`, and otherwise in the order given */
    uint32_t *first_edge;    /* by node, with one more entry for the end */
};

struct graph graph_build(struct arena *arena, uint32_t node_count, edge_list edges);

/* The same nodes, with each edge turned round. */
struct graph graph_reverse(struct arena *arena, const struct graph *graph);

static inline edge_list graph_edges_from(const struct graph *graph, uint32_t node)
{
    size_t count = graph->first_edge[node + 1] - graph->first_edge[node];
    return (edge_list){count ? graph->edges.items + graph->first_edge[node] : NULL, count, count};
}

/* By node, whether one of `roots` reaches it. A root reaches itself. */
bool *graph_reachable(struct arena *arena, const struct graph *graph, index_list roots);

enum { MOST_REACHERS = 4 };

struct reachers {
    uint32_t count;
    uint32_t roots[MOST_REACHERS];
};

/* By node, some of the roots that reach it: all of them, if count is below MOST_REACHERS. */
struct reachers *graph_reachers(struct arena *arena, const struct graph *graph, index_list roots);

/* Strongly connected components, numbered so that no edge leads to a higher one. */
struct components {
    const struct graph *graph;
    uint32_t count;
    uint32_t *of_node;
    uint32_t *members;      /* every node, grouped by component in rising order */
    uint32_t *first_member; /* by component, with one more entry for the end */
    struct graph inward;    /* the edges inside components, turned round; empty if acyclic */
};

struct components graph_components(struct arena *arena, const struct graph *graph);

static inline index_list component_members(const struct components *components, uint32_t index)
{
    size_t count = components->first_member[index + 1] - components->first_member[index];
    return (index_list){components->members + components->first_member[index], count, count};
}

static inline bool edge_is_in_cycle(const struct components *components, const struct edge *edge)
{
    return components->of_node[edge->from] == components->of_node[edge->to];
}

/* ORs into each node's bits those of every node that it reaches. */
void graph_gather_bits(const struct components *components, uint32_t *bits);
