/* What stands in for stacks where a profile has none: gprof's assumption that every call of a
 * function costs the same. Its time is divided among its callers by their calls, and theirs among
 * theirs. Inside a cycle, the calls that lead back to an earlier member are ignored.
 *
 * The stacks that this implies can be exponentially many. So totals are worked out from the shares
 * themselves, exactly, and estimate_stacks lists only the paths that are thick enough. */
#ifndef REPORT_MODEL_ESTIMATE_H
#define REPORT_MODEL_ESTIMATE_H

#include "report/model/model.h"

/* Paths with less than this part of the time, or deeper than this, are not followed. */
#define THINNEST_PATH 1e-5
#define DEEPEST_PATH 256

/* Some seconds, and the part of them that is in focus whoever the callers are. */
struct flow {
    double all, in_focus;
};

struct estimated_function {
    uint64_t forward_calls; /* over the arcs that are followed */
    uint32_t rank;          /* its place in `order`, from 1 */
    double focused_callers; /* the part of its stacks with a focused function outside it */
    struct flow own, total;
    struct flow inherited; /* the own time of the hidden functions that it is the nearest to */
};

struct estimate {
    const struct model *model;
    struct graph *graph; /* of all counted calls; its own, unless it is the model's */
    uint32_t *order;     /* the functions, callers first */
    struct estimated_function *functions;
};

/* `own`, by function, is freed. */
struct estimate *estimate_create(const struct model *model, struct graph *graph, struct flow *own);
void estimate_free(struct estimate *estimate);

/* The part of the callee's time that belongs to the caller. */
static inline double estimate_share(const struct estimate *estimate, const struct arc *arc)
{
    const struct estimated_function *callee = &estimate->functions[arc->callee];

    if (!arc->calls || callee->rank <= estimate->functions[arc->caller].rank)
        return 0;
    return (double)arc->calls / (double)callee->forward_calls;
}

/* As far as they are in focus; nothing for a hidden function. */
struct cost estimate_total(const struct estimate *estimate, uint32_t function);
struct cost estimate_inherited(const struct estimate *estimate, uint32_t function);

/* `arc` is in the estimate's graph, or NO_INDEX if hidden functions stand between the two. */
typedef void arc_visitor(void *context, uint32_t caller, uint32_t callee, uint32_t arc,
                         struct cost cost);

/* Visits each way by which time in focus passes between two functions that are not hidden. */
void estimate_visit_arcs(const struct estimate *estimate, arc_visitor *visit, void *context);

/* Divides each root of `sampled`, with its inlined functions, among the paths that lead to it, so
 * that self times are kept whole. Paths that are not followed go on as cut stacks. */
struct stack_tree estimate_stacks(const struct estimate *estimate,
                                  const struct stack_tree *sampled);

#endif
