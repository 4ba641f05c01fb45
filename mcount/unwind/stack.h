/* A stack as the walk found it, and the folding of its recursion. Fit for a signal handler. */
#ifndef MCOUNT_UNWIND_STACK_H
#define MCOUNT_UNWIND_STACK_H

#include "mcount/base/sys.h"
#include "mcount/image/mapping.h"

#define DEEPEST_STACK 1024

struct stack_frame {
    uintptr_t address; /* inside the instruction that is running or calling */
    uint64_t link_address;
    uint32_t image; /* 0 if it is in none */
};

/* A frame as the tree last placed it. */
struct placed_frame {
    uint64_t address;
    uint32_t image, node;
};

struct stack {
    size_t depth;
    bool cut; /* the outermost frame was not reached */
    bool folded;
    size_t last_new;                          /* the outermost frame that repeats no other */
    struct stack_frame frames[DEEPEST_STACK]; /* the innermost first */

    /* While folding: for each address, 1 + the index of its first frame, and of its latest. */
    struct occurrence {
        uint16_t first, latest;
    } occurrences[2 * DEEPEST_STACK];

    /* The tree's memory of the stack that was here before, the outermost frame first. */
    struct {
        uint32_t root;
        size_t depth;
        struct placed_frame frames[DEEPEST_STACK];
    } placed;
};

void stack_clear(struct stack *stack);

/* Drops each round of a recursion that only repeats frames from further in, now and as more are
 * pushed. Every address stays, and each frame left was called by the next, so all totals hold. */
void stack_fold(struct stack *stack);

bool stack_push_folded(struct stack *stack, struct stack_frame frame);

/* Adds an outer frame, and folds the stack if it is full. False if there is still no room. */
static inline bool stack_push(struct stack *stack, struct stack_frame frame)
{
    if (stack->folded || stack->depth == DEEPEST_STACK)
        return stack_push_folded(stack, frame);
    stack->frames[stack->depth++] = frame;
    return true;
}

#endif
