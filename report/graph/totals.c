/* Writes the unfiltered timing into the graph, in seconds and in samples. */
#include "report/graph/build.h"
#include "report/graph/timing.h"

#include <math.h>

static void add_seconds(struct graph *graph)
{
    struct timing timing = timing_create(graph, (struct timing_filters){0});
    double rate = graph->ticks_per_second;

    for (size_t i = 0; i < graph->function_count; i++)
        graph->functions[i].total_seconds = share_sum(timing.whole[i]) / rate;
    for (size_t i = 0; i < graph->arc_count; i++) {
        graph->arcs[i].self_seconds = timing.arcs[i].self / rate;
        graph->arcs[i].child_seconds = timing.arcs[i].children / rate;
    }
    timing_free(&timing);
}

static void count_hits(struct graph *graph)
{
    struct timing timing = timing_count_hits(graph);

    for (size_t i = 0; i < graph->function_count; i++)
        graph->functions[i].total_hits = (uint64_t)llrint(share_sum(timing.whole[i]));
    for (size_t i = 0; i < graph->arc_count; i++)
        graph->arcs[i].hits = (uint64_t)llrint(share_sum(timing.arcs[i]));
    timing_free(&timing);
}

/* An estimated time rests on the samples that it would have taken. */
static void estimate_hits(struct graph *graph)
{
    double rate = graph->sampled_seconds > 0 ? (double)graph->hits / graph->sampled_seconds : 0;

    for (size_t i = 0; i < graph->function_count; i++)
        graph->functions[i].total_hits = (uint64_t)llrint(graph->functions[i].total_seconds * rate);
    for (struct arc *arc = graph->arcs; arc < graph->arcs + graph->arc_count; arc++)
        arc->hits = (uint64_t)llrint((arc->self_seconds + arc->child_seconds) * rate);
}

void graph_add_totals(struct graph *graph)
{
    add_seconds(graph);
    if (graph->measured)
        count_hits(graph);
    else
        estimate_hits(graph);
}
