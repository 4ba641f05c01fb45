/* The working spaces of walks. A thread has one only while it takes a sample, so there are no more
 * than have ever been in use at once, and what one walk learns serves other threads too.
 * Fit for a signal handler. */
#ifndef MCOUNT_UNWIND_WALKERS_H
#define MCOUNT_UNWIND_WALKERS_H

#include "mcount/unwind/sites.h"
#include "mcount/unwind/stack.h"

#define MOST_WALKERS 256

struct walker {
    bool taken;
    struct frame frame;
    struct sites sites;
    struct stack stack;
};

struct walkers {
    size_t count; /* grows with the lock held */
    struct walker *all[MOST_WALKERS];
};

/* Without the lock. NULL if all are taken, and there can be no more. */
struct walker *walkers_take(void);

void walkers_give_back(struct walker *walker);

#endif
