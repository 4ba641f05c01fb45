/* Folding erases a loop as soon as it closes, unless it holds an address's first frame. */
#include "mcount/unwind/stack.h"

#include <string.h>

void stack_clear(struct stack *stack)
{
    stack->depth = 0;
    stack->cut = stack->folded = false;
}

/* First frames are never erased, so the table is at most half full. */
static struct occurrence *occurrence_of(struct stack *stack, uintptr_t address)
{
    for (size_t i = address * UINT64_C(0x9e3779b97f4a7c15) >> 32;; i++) {
        struct occurrence *seen = &stack->occurrences[i % COUNT_OF(stack->occurrences)];

        if (!seen->first || stack->frames[seen->first - 1].address == address)
            return seen;
    }
}

static bool push(struct stack *stack, struct stack_frame frame)
{
    struct occurrence *seen = occurrence_of(stack, frame.address);

    if (seen->latest > stack->last_new && seen->latest <= stack->depth &&
        stack->frames[seen->latest - 1].address == frame.address) {
        stack->depth = seen->latest;
        return true;
    }
    if (stack->depth == DEEPEST_STACK)
        return false;
    if (!seen->first) {
        stack->last_new = stack->depth;
        seen->first = (uint16_t)(stack->depth + 1);
    }
    stack->frames[stack->depth++] = frame;
    seen->latest = (uint16_t)stack->depth;
    return true;
}

void stack_fold(struct stack *stack)
{
    size_t depth = stack->depth;

    if (stack->folded)
        return;
    memset(stack->occurrences, 0, sizeof stack->occurrences);
    stack->folded = true;
    stack->depth = stack->last_new = 0;
    for (size_t i = 0; i < depth; i++)
        push(stack, stack->frames[i]);
}

bool stack_push_folded(struct stack *stack, struct stack_frame frame)
{
    stack_fold(stack);
    return push(stack, frame);
}
