/* What the files that build a graph share. */
#ifndef REPORT_GRAPH_BUILDER_H
#define REPORT_GRAPH_BUILDER_H

#include "report/base/pair_map.h"
#include "report/graph/filter.h"

struct builder {
    struct graph *graph;
    struct arc_filter *filter;
    struct pair_map arcs;
    size_t arc_capacity;
    struct diagnostics *diagnostics;
};

/* The arc between two functions, made if there is none yet. */
uint32_t builder_arc(struct builder *builder, uint32_t caller, uint32_t callee);

/* Makes the tree of frames, and adds the samples' time to their functions. Histograms' time is
 * there already. */
void builder_add_frames(struct builder *builder);

/* Adds an arc for each direct call in an image's code. */
void builder_add_static_calls(struct builder *builder, uint32_t image);

#endif
