/* Walks the stack of an interrupted or blocked thread. It calls nothing that takes a lock of
 * libc's, and reads nothing that it has not checked, so it can neither deadlock nor crash. */
#ifndef MCOUNT_UNWIND_WALK_H
#define MCOUNT_UNWIND_WALK_H

#include "mcount/unwind/frame.h"
#include "mcount/unwind/stack.h"

/* The most frames that are looked at, which take about a millisecond. */
#define LONGEST_WALK 131072

/* Finds the innermost frame, and the others if `whole`. NULL if there is no memory. Inside a
 * guard, without the lock, and with the recording open. */
struct stack *walk_stack(const ucontext_t *context, bool whole);

/* Gives back what walk_stack returned. */
void walk_release(struct stack *stack);

/* Another thread, as far as it is known. */
struct blocked {
    uintptr_t pc, sp;
    page_reader *read_page;
    bool plugins_stay; /* else the walk ends at the first frame that may be in one */
};

/* A stack to keep, for walk_blocked; NULL if there is no memory. Without the lock. */
struct stack *walk_reserve(void);

/* With the lock held, which holds up any dlclose that has yet to begin. The stack may be empty. */
void walk_blocked(struct stack *stack, const struct blocked *thread, bool whole);

#endif
