/* Inclusive time as the listing shows it: in ticks, whose sums are exact so that equal times tie,
 * split into self and children, and under gprof's own filters. */
#ifndef COMPAT_GPROF_LISTING_TIMING_H
#define COMPAT_GPROF_LISTING_TIMING_H

#include "compat/gprof/listing/verdicts.h"
#include "report/model/model.h"

struct share {
    double self, children;
};

struct timing {
    struct share *whole;      /* by vertex, as the flat profile shows it */
    struct share *propagated; /* by vertex: the part that the time filter lets through */
    struct share *arcs;
    uint64_t *calls; /* vertex_calls, side by side for the cache */
    double total;    /* of propagated self time */
};

/* By function. */
struct timing_filters {
    const enum verdict *self; /* the self time of the others is left out altogether */
    const enum verdict *time; /* whose time flows to callers */
};

struct timing timing_create(const struct model *model, struct timing_filters filters);
void timing_free(struct timing *timing);

/* gprof's arithmetic, for a model without stacks. */
void timing_propagate(struct timing *timing, const struct model *model,
                      struct timing_filters filters);

double self_ticks(const struct model *model, uint32_t function);

/* What one sample stands for, on average. */
double ticks_per_hit(const struct model *model);

static inline double share_sum(struct share share)
{
    return share.self + share.children;
}

/* Calls from outside a function or cycle. */
static inline uint64_t vertex_calls(const struct model *model, uint32_t vertex)
{
    const struct cycle *cycle = vertex_cycle(model->graph, vertex);

    return cycle ? cycle->outer_calls
                 : model->functions[vertex].calls * model->functions[vertex].shown;
}

#endif
