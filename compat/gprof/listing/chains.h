/* Strings functions together so that those which call each other most end up side by side.
 * For -R, each object file is one function. */
#ifndef COMPAT_GPROF_LISTING_CHAINS_H
#define COMPAT_GPROF_LISTING_CHAINS_H

#include "report/model/graph.h"

struct arc_queue {
    uint32_t *arcs;
    size_t count;
};

struct chains {
    const struct arc *arcs;
    size_t arc_count;
    bool *placed;  /* by function: it is in `order`, or is never to be */
    bool *settled; /* by arc: it has joined two functions, or is never to */
    uint32_t *order;
    size_t order_count;
    struct chain_link *links;
};

/* All but the calls of a function to itself, in order of first appearance. */
struct arc_queue chains_list_arcs(const struct chains *chains);

struct chains chains_create(size_t function_count, const struct arc *arcs, size_t arc_count);
void chains_free(struct chains *chains);

void chains_place(struct chains *chains, uint32_t function);

/* Joins functions along the arcs, in the order given, and places the chains that result. Unless
 * this is the `last` pass over them, arcs past 99% of the calls wait. Leaves in `list` the arcs
 * that were not used. */
void chains_follow(struct chains *chains, struct arc_queue *list, bool last);

#endif
