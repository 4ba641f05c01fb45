/* One thread's counters. They are not the thread's for good: when it has finished, another
 * carries on with them, so memory follows the threads alive at once. */
#ifndef MCOUNT_COUNT_ARCS_H
#define MCOUNT_COUNT_ARCS_H

#include "mcount/count/passing.h"
#include "mcount/store/arena.h"
#include "mcount/thunk/hot.h"

/* Zeroed to begin with. */
struct arc_counters {
    struct arc_cache cache;
    struct arc_block block; /* the one being filled */
    uint64_t *fresh;        /* its first unused count */
    struct backoff block_growth, map_growth;
    struct map by_location; /* counters of arcs that touch a plugin, which outlive their nodes */
    struct hot_arcs hot;
};

/* From the hooks, outside any guard, with vector registers unsaved. Counts the first call of an arc
 * between permanent images, if the thread has room for it. False if it has counted nothing. */
bool arcs_count_quickly(uintptr_t caller, uintptr_t callee);

/* Counts any call that missed in the table. Both addresses are return addresses. For the owning
 * thread, inside a guard, with the lock held and the recording open. False if there
 * was no memory for it. */
bool arcs_count(struct arc_counters *counters, uintptr_t caller, uintptr_t callee);

/* The same for a call that is known to be `arc`. Caches it under `key`, until either group expires,
 * unless one of them is NULL. */
bool arcs_count_as(struct arc_counters *counters, struct arc_node key,
                   const struct gmonfmt_arc *arc, struct arc_group *const groups[2]);

#endif
