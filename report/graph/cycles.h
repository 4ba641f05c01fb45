/* The graph's shape: who calls whom, its cycles, and an order in which time can flow. */
#ifndef REPORT_GRAPH_CYCLES_H
#define REPORT_GRAPH_CYCLES_H

#include "report/graph/graph.h"

/* From the graph's arcs, fills in its adjacencies, cycles and `callees_first`. */
void graph_find_cycles(struct graph *graph);

/* A unit is a function's cycle if it has one, else the function. Arrays "by node" hold the
 * functions and then the cycles. */
static inline size_t graph_node_count(const struct graph *graph)
{
    return graph->function_count + graph->cycle_count;
}

static inline uint32_t unit_node(const struct graph *graph, uint32_t function)
{
    uint32_t cycle = graph->functions[function].cycle;

    return cycle == NO_INDEX ? function : (uint32_t)graph->function_count + cycle;
}

/* Calls from outside a function or cycle. */
static inline uint64_t node_calls(const struct graph *graph, uint32_t node)
{
    return node < graph->function_count ? function_outside_calls(&graph->functions[node])
                                        : graph->cycles[node - graph->function_count].calls;
}

#endif
