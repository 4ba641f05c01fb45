/* GMONX_REWRITE: finds a thread's hot arcs, and has thunks count them.
 *
 * A thunk increments the very counter that the table would, through the thread's pointer to it.
 * While the thread has no such pointer the call goes its old way, through the hook. So each call is
 * counted once, whenever and by whichever thread its site was redirected.
 *
 * Call with the lock held. Fit for a signal handler. */
#ifndef MCOUNT_THUNK_HOT_H
#define MCOUNT_THUNK_HOT_H

#include "mcount/base/map.h"
#include "mcount/count/table.h"
#include "mcount/thunk/thunks.h"

/* A thread's part. Zeroed to begin with. */
struct hot_arcs {
    uint64_t **counters; /* by thunk; the kernel zeroes them in a child, however it was forked */
    struct map marks;    /* what is known of each node that has been called often */
    struct node_cursor cursor;
    uint8_t rest, rest_left; /* in samples, between passes that find nothing */
    bool armed;              /* some of `counters` may be set, and it is in the list of such */
    struct hot_arcs *next_armed;
};

/* What a thread has in place of its counters while it is not to count. Never written. */
extern uint64_t *no_counters[MOST_THUNKS] __attribute__((visibility("hidden")));

/* At each of the thread's samples, which interrupted it at `pc`, while calls are being counted. */
void hot_tend(struct hot_arcs *hot, const struct arc_cache *cache, uintptr_t pc);

/* From any thread, when counting stops: takes away every thread's pointers, which it gets back at
 * its later samples. That spares each thunk a look at the gate. */
void hot_disarm(void);

/* From any thread, when the node expires. */
void hot_forget(struct hot_arcs *hot, const struct arc_node *node);

#endif
