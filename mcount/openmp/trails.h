/* One thread's memory of the stacks from which it has opened regions. A program may open a million
 * a second, so a stack is walked once, and known again by the return addresses that lie on it.
 * Call from that thread. */
#ifndef MCOUNT_OPENMP_TRAILS_H
#define MCOUNT_OPENMP_TRAILS_H

#include <stdint.h>
#include <ucontext.h>

#define TRAIL_SETS 64
#define TRAIL_WAYS 8
#define TRAIL_MARKS 4096

struct trail_key {
    uintptr_t site;
    uintptr_t bottom; /* what lies below this on the stack is the runtime's own */
    uint32_t outer;   /* the node that the thread's stacks continue */
    uint32_t news;    /* how many loads and unloads have been announced */
};

/* Zeroed to begin with. */
struct trails {
    uint32_t mark_count;
    uint8_t turns[TRAIL_SETS];
    struct trail {
        struct trail_key key;
        uint32_t node;
        uint16_t first, count;
    } sets[TRAIL_SETS][TRAIL_WAYS];
    struct trail_mark {
        const uintptr_t *place;
        uintptr_t word;
    } marks[TRAIL_MARKS];
};

void trails_clear(struct trails *trails);

/* The node of the present stack, or 0 if it is not known. Needs no guard. */
uint32_t trails_find(const struct trails *trails, struct trail_key key);

/* Remembers the present stack, if it can be known again. Inside a guard, without the lock. */
void trails_add(struct trails *trails, struct trail_key key, uint32_t node,
                const ucontext_t *context);

#endif
