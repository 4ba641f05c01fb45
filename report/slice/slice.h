/* The part of the graph that --focus and --hide leave. Views, exports and the page draw from it.
 *
 * Focus keeps the stacks that pass through a chosen function. Hiding takes a function out of every
 * stack, and its own time goes to the nearest caller that is left. Calls are not sampled, so they
 * stay those of the whole run. */
#ifndef REPORT_SLICE_SLICE_H
#define REPORT_SLICE_SLICE_H

#include "report/base/error.h"
#include "report/graph/stack_tree.h"

/* A figure from fewer samples has a standard error above 20%, and is marked. */
#define FEW_SAMPLES 25

/* Symspecs, as the user typed them. */
struct slice_options {
    const char **focus, **hide;
    size_t focus_count, hide_count;
};

struct cost {
    double seconds;
    uint64_t hits;
};

struct slice_function {
    bool focused, hidden;
    bool shown; /* it belongs in a list of the slice's functions */
    struct cost self, total;
};

struct slice {
    const struct graph *graph;
    struct slice_function *functions; /* parallel to the graph's */
    struct cost *images;              /* self time, parallel to the graph's */
    struct arc *arcs;                 /* by caller, then callee */
    size_t arc_count;
    struct stack_tree stacks; /* estimated from call counts unless graph->measured */
    struct cost whole;
    bool has_focus;
    char *filter; /* the options in words; NULL if there are none */
};

static inline double seconds_from_ns(uint64_t ns)
{
    return (double)ns / NS_PER_SECOND;
}

static inline void cost_add(struct cost *cost, double seconds, uint64_t hits)
{
    cost->seconds += seconds;
    cost->hits += hits;
}

static inline struct cost arc_cost(const struct arc *arc)
{
    return (struct cost){arc->self_seconds + arc->child_seconds, arc->hits};
}

/* Returns NULL if a spec matches nothing. The graph must outlive the slice. */
struct slice *slice_create(const struct graph *graph, const struct slice_options *options,
                           struct diagnostics *diagnostics);

void slice_free(struct slice *slice);

/* Whether totals and arc times agree with `stacks`; otherwise they are gprof's own estimate. */
static inline bool slice_figures_from_stacks(const struct slice *slice)
{
    return slice->graph->measured || slice->filter;
}

/* For each frame, whether no outer frame is of the same function. The caller frees the array. */
bool *slice_outermost_frames(const struct slice *slice);

/* NULL if there is none. */
const struct arc *slice_arc(const struct slice *slice, uint32_t caller, uint32_t callee);

/* Whether the arc's time says nothing: it is direct recursion, or lies inside a cycle, to which
 * gprof's estimate gives none. */
bool slice_arc_is_untimed(const struct slice *slice, const struct arc *arc);

/* Seconds as a percentage of the slice's. */
double slice_percent(const struct slice *slice, double seconds);

/* For each node of the profile, the node that is charged with its samples, or NO_INDEX if the
 * slice leaves them out. The caller frees the array. */
uint32_t *slice_charged_nodes(const struct slice *slice);

/* The executable's file name, and the first process's command line or else that name. Raw. */
const char *program_name(const struct graph *graph);
const char *program_command(const struct graph *graph);

#endif
