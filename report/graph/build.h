/* A profile and its images' symbols become one graph of functions. */
#ifndef REPORT_GRAPH_BUILD_H
#define REPORT_GRAPH_BUILD_H

#include "report/graph/filter.h"
#include "report/graph/names.h"
#include "report/graph/span.h"

struct graph_options {
    struct span_options spans;
    struct name_options names;
    struct filter arcs; /* "caller/callee" */
    bool unused_too;    /* every function of the executable and of the instrumented images */
    bool static_calls;  /* -c; needs `unused_too` */
};

/* The profile, the images and the policy must outlive the graph. */
struct graph *graph_build(const struct profile *profile, struct image_set *images,
                          const struct policy *policy, const struct graph_options *options,
                          struct diagnostics *diagnostics);

/* Fills in the total times and hits of functions and arcs. gprof's reports do without: they apply
 * their own filters. */
void graph_add_totals(struct graph *graph);

void graph_free(struct graph *graph);

#endif
