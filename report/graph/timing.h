/* Inclusive time, in ticks: measured from stacks where the profile has them, else estimated. */
#ifndef REPORT_GRAPH_TIMING_H
#define REPORT_GRAPH_TIMING_H

#include "report/graph/filter.h"

struct share {
    double self, children;
};

struct timing {
    struct share *whole;      /* by node, as the flat profile shows it */
    struct share *propagated; /* by node: the part that the time filter lets through */
    struct share *arcs;
    double total; /* of propagated self time */
};

/* By function. NULL wants everything. */
struct timing_filters {
    const enum verdict *self; /* the self time of the others is left out altogether */
    const enum verdict *time; /* whose time flows to callers */
};

struct timing timing_create(const struct graph *graph, struct timing_filters filters);

/* The measured timing in samples, not ticks. */
struct timing timing_count_hits(const struct graph *graph);

void timing_free(struct timing *timing);

/* The two ways that timing_create chooses between. */
void timing_estimate(struct timing *timing, const struct graph *graph,
                     struct timing_filters filters);
void timing_measure(struct timing *timing, const struct graph *graph, struct timing_filters filters,
                    bool in_hits);

static inline double share_sum(struct share share)
{
    return share.self + share.children;
}

static inline enum verdict verdict_on(const enum verdict *verdicts, uint32_t function)
{
    return verdicts ? verdicts[function] : VERDICT_WANTED;
}

#endif
