/* The graph's shape: who calls whom, its cycles, and an order in which time can flow. */
#ifndef REPORT_GRAPH_CYCLES_H
#define REPORT_GRAPH_CYCLES_H

#include "report/base/array.h"
#include "report/graph/graph.h"

/* From the graph's arcs, fills in its adjacencies, cycles, units and `callees_first`. */
void graph_find_cycles(struct graph *graph);

/* A unit is a function's cycle if it has one, else the function. Arrays "by node" hold the
 * functions and then the cycles. */
static inline size_t graph_node_count(const struct graph *graph)
{
    return graph->function_count + graph->cycle_count;
}

static inline uint32_t unit_node(const struct graph *graph, uint32_t function)
{
    return graph->units[function];
}

/* Calls from outside a function or cycle. */
static inline uint64_t node_calls(const struct graph *graph, uint32_t node)
{
    return graph->node_calls[node];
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
