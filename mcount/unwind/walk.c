/* Goes from frame to frame, and decides which of them the stack shows and whether it is whole. */
#include "mcount/unwind/walk.h"

#include "mcount/unwind/walkers.h"

/* A step that cannot be remembered counts as this many towards LONGEST_WALK. */
#define SLOW_STEP 32

/* The request that has it stop reporting a thread's errors, given 1, and resume, given -1. */
#define VALGRIND_QUIETER 0x1801

static enum outcome step_out(struct walker *walker, const struct site *site)
{
    if (site->kind == SITE_PLAIN)
        return step_plainly(&walker->frame, &site->step);
    return site->kind == SITE_INVOLVED ? step_fully(&walker->frame, &walker->sites.full)
                                       : step_without_rules(&walker->frame);
}

static enum outcome walk(struct walker *walker, bool whole)
{
    struct frame *frame = &walker->frame;
    enum outcome outcome = STEPPED;
    uintptr_t inner_function = 0; /* 0 if it had no rules */

    for (size_t effort = 0; outcome == STEPPED && effort < LONGEST_WALK;) {
        const struct site *site = sites_find(&walker->sites, frame);
        struct stack_frame found = {site->address, site->link_address, site->image};
        bool has_rules = site->kind == SITE_PLAIN || site->kind == SITE_INVOLVED;
        uintptr_t function = has_rules ? site->address - site->into_function : 0;
        bool recursive = function && function == inner_function;

        /* What a wrong table gave as a return address. */
        if (effort && site->kind == SITE_NOWHERE && !frame_bytes(frame, site->address))
            return LOST;
        if (site->planted && inner_function)
            return REACHED_END;

        /* Which call site a recursion went through would make the paths grow exponentially. */
        if (recursive) {
            found.address = function;
            found.link_address -= site->into_function;
        }
        inner_function = function;

        /* The program's stacks do not show our wrappers. */
        if ((!effort || !in_runtime(found.address)) && !stack_push(&walker->stack, found))
            return LOST;
        outcome = whole ? step_out(walker, site) : LOST;
        effort += site->kind == SITE_PLAIN ? 1 : SLOW_STEP;

        /* Folding would drop these frames, of which the deepest stacks mostly consist. */
        while (recursive && walker->stack.folded && site->kind == SITE_PLAIN &&
               outcome == STEPPED && frame->pc - 1 == site->address && effort++ < LONGEST_WALK)
            outcome = step_plainly(frame, &site->step);
    }
    return outcome;
}

struct stack *walk_stack(const ucontext_t *context, bool whole)
{
    struct walker *walker = walkers_take();

    if (!walker)
        return NULL;

    /* A walk may read and test words of the stack that were never set. */
    cpu_ask_valgrind(VALGRIND_QUIETER, 1);
    sites_begin_walk(&walker->sites);
    stack_clear(&walker->stack);
    frame_begin(&walker->frame, frame_own_page);
    frame_enter_context(&walker->frame, context);
    walker->stack.cut = walk(walker, whole) != REACHED_END;
    cpu_ask_valgrind(VALGRIND_QUIETER, -1);
    return &walker->stack;
}

void walk_release(struct stack *stack)
{
    if (stack)
        walkers_give_back((struct walker *)((char *)stack - offsetof(struct walker, stack)));
}
