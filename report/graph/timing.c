/* Allocates a timing and chooses how to fill it. */
#include "report/graph/timing.h"

#include "report/base/array.h"
#include "report/graph/cycles.h"

static struct timing allocate(const struct graph *graph)
{
    return (struct timing){
        .whole = XCNEWVEC(struct share, graph_node_count(graph)),
        .propagated = XCNEWVEC(struct share, graph_node_count(graph)),
        .arcs = XCNEWVEC(struct share, graph->arc_count),
    };
}

struct timing timing_create(const struct graph *graph, struct timing_filters filters)
{
    struct timing timing = allocate(graph);

    if (graph->measured)
        timing_measure(&timing, graph, filters, false);
    else
        timing_estimate(&timing, graph, filters);
    return timing;
}

struct timing timing_count_hits(const struct graph *graph)
{
    struct timing timing = allocate(graph);

    timing_measure(&timing, graph, (struct timing_filters){0}, true);
    return timing;
}

void timing_free(struct timing *timing)
{
    free(timing->whole);
    free(timing->propagated);
    free(timing->arcs);
}
