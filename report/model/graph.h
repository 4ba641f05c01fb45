/* Who calls whom and how often, the cycles that this makes, and an order in which time can flow.
 *
 * A vertex is a function or a cycle. Arrays by vertex hold the functions and then the cycles. */
#ifndef REPORT_MODEL_GRAPH_H
#define REPORT_MODEL_GRAPH_H

#include "report/base/pair_map.h"
#include "report/profile/profile.h"

struct arc {
    uint32_t caller, callee;
    uint64_t calls : 63; /* 0 for an arc seen only in stacks or in the code */
    bool sampled : 1;    /* some stack passes through it */
};

/* Arcs in order of first appearance, one for each pair of functions. Starts zeroed. */
struct arc_list {
    struct arc *arcs;
    size_t count, capacity;
    struct pair_map numbers;
};

/* Two or more functions that each lead to all the others. */
struct cycle {
    uint32_t *members; /* in the order that a depth-first search meets them */
    size_t member_count;
    uint64_t outer_calls, inner_calls; /* from outside; from one member to another */
};

/* Function f's arcs, in order of first appearance, are arcs[start[f]] up to arcs[start[f + 1]]. */
struct adjacency {
    uint32_t *start, *arcs;
};

struct graph {
    struct arc *arcs;
    struct cycle *cycles; /* by the address of their first member */
    size_t function_count, arc_count, cycle_count;
    struct adjacency incoming, outgoing;
    uint32_t *vertices;      /* by function: its cycle if it has one, else itself */
    uint32_t *callees_first; /* every function, after all that it calls outside its cycle */
};

/* The arc between two functions, made if there is none yet. */
uint32_t arc_list_add(struct arc_list *list, uint32_t caller, uint32_t callee);

/* The list becomes the graph's. */
struct graph *graph_create(struct arc_list list, size_t function_count);
void graph_free(struct graph *graph);

/* NO_INDEX if there is none. */
uint32_t graph_find_arc(const struct graph *graph, uint32_t caller, uint32_t callee);

static inline uint32_t adjacency_count(const struct adjacency *list, uint32_t function)
{
    return list->start[function + 1] - list->start[function];
}

static inline size_t graph_vertex_count(const struct graph *graph)
{
    return graph->function_count + graph->cycle_count;
}

/* NULL if the vertex is a function. */
static inline const struct cycle *vertex_cycle(const struct graph *graph, uint32_t vertex)
{
    return vertex < graph->function_count ? NULL : &graph->cycles[vertex - graph->function_count];
}

/* Whether the arc stays inside one function or one cycle. */
static inline bool arc_is_recursive(const struct graph *graph, const struct arc *arc)
{
    return graph->vertices[arc->caller] == graph->vertices[arc->callee];
}

/* gcc takes a function that only prefetches for one without effect, and drops calls to it. */
#define PREFETCHER static inline __attribute__((always_inline))

/* Starts to fetch a function's elements of an array by arc. */
PREFETCHER void prefetch_by_arc(const struct adjacency *list, uint32_t function, const void *array,
                                size_t element_size)
{
    for (uint32_t i = list->start[function]; i < list->start[function + 1]; i++)
        __builtin_prefetch((const char *)array + list->arcs[i] * element_size);
}

#endif
