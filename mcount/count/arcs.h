/* One thread's counters. They are not the thread's for good: when it has finished, another
 * carries on with them, so memory follows the threads alive at once. */
#ifndef MCOUNT_COUNT_ARCS_H
#define MCOUNT_COUNT_ARCS_H

#include "mcount/count/table.h"
#include "mcount/store/arena.h"

/* Zeroed to begin with. */
struct arc_counters {
    struct arc_cache cache;
    struct arc_block block; /* the one being filled */
    size_t block_used;
    struct backoff block_growth, map_growth;
    struct map by_location; /* counters of arcs that touch a plugin, which outlive their slots */
};

/* Counts a call that missed in the table. Both addresses are return addresses. For the owning
 * thread, inside a guard, with the lock held and the recording open. False if there
 * was no memory for it. */
bool arcs_count(struct arc_counters *counters, uintptr_t caller, uintptr_t callee);

#endif
