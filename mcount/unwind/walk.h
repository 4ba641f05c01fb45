/* Walks the stack of an interrupted thread. It calls nothing that takes a lock of libc's, and
 * reads nothing that it has not checked, so it can neither deadlock nor crash. */
#ifndef MCOUNT_UNWIND_WALK_H
#define MCOUNT_UNWIND_WALK_H

#include "mcount/unwind/stack.h"

#include <ucontext.h>

/* The most frames that are looked at, which take about a millisecond. */
#define LONGEST_WALK 131072

/* Finds the innermost frame, and the others if `whole`. NULL if there is no memory. Inside a
 * guard, without the lock, and with the recording open. */
struct stack *walk_stack(const ucontext_t *context, bool whole);

/* Gives back what walk_stack returned. */
void walk_release(struct stack *stack);

#endif
