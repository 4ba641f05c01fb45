/* The part of the graph that --focus and --hide leave. Views, exports and the page draw from it.
 *
 * Focus keeps the stacks that pass through a chosen function. Hiding takes a function out of every
 * stack, and its own time goes to the nearest caller that is left. Calls are not sampled, so they
 * stay those of the whole run. */
#ifndef REPORT_VIEW_SLICE_H
#define REPORT_VIEW_SLICE_H

#include "report/base/error.h"
#include "report/graph/graph.h"

/* Symspecs, as the user typed them. */
struct slice_options {
    const char **focus, **hide;
    size_t focus_count, hide_count;
};

struct slice;

/* Returns NULL if a spec matches nothing. The graph must outlive the slice. */
struct slice *slice_create(const struct graph *graph, const struct slice_options *options,
                           struct diagnostics *diagnostics);

void slice_free(struct slice *slice);

#endif
