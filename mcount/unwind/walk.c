/* Goes from frame to frame, and decides which of them the stack shows and whether it is whole. */
#include "mcount/unwind/walk.h"

#include "mcount/image/permanent.h"
#include "mcount/imports/importers.h"
#include "mcount/thunk/thunks.h"
#include "mcount/unwind/search.h"
#include "mcount/unwind/walkers.h"

#include <sys/auxv.h>

/* A step that cannot be remembered counts as this many towards LONGEST_WALK. */
#define SLOW_STEP 32

/* The request that has it stop reporting a thread's errors, given 1, and resume, given -1. */
#define VALGRIND_QUIETER 0x1801

static struct walker *walker_of(struct stack *stack)
{
    return (struct walker *)((char *)stack - offsetof(struct walker, stack));
}

static enum outcome walk(struct walker *walker, bool whole)
{
    struct frame *frame = &walker->frame;
    enum outcome outcome = STEPPED;
    uintptr_t inner_function = 0; /* 0 if it had no rules */

    for (size_t effort = 0; outcome == STEPPED && effort < LONGEST_WALK;) {
        if (frame->interrupted)
            frame->pc = thunks_original(frame->pc);
        if (frame->interrupted && walker->sites.access == PLUGINS_LOCK)
            frame->pc = importers_see_through(frame->pc);
        if (whole && walker->sites.access != PLUGINS_LOCK)
            search_frame_pointer(&walker->sites, frame);

        const struct site *site = sites_find(&walker->sites, frame);
        struct stack_frame found = {site->address, site->link_address, site->image};
        uintptr_t function = site_function(site);
        bool recursive = function && function == inner_function;

        /* What may be in a plugin, or a wrong table gave as a return address. */
        if (site->kind == SITE_NOWHERE && (walker->sites.access == PLUGINS_UNSAFE ||
                                           (effort && !frame_bytes(frame, site->address))))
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
        outcome = whole ? sites_step(&walker->sites, site, frame) : LOST;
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
    sites_begin_walk(&walker->sites, PLUGINS_LOCK);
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
        walkers_give_back(walker_of(stack));
}

struct stack *walk_reserve(void)
{
    struct walker *walker = walkers_take();
    uintptr_t entry = getauxval(AT_ENTRY);
    const struct mapping *executable = permanent_find(entry);

    if (!walker)
        return NULL;

    /* The first search of the executable's tables may take the lock, to build an index. */
    if (executable)
        step_find(&executable->tables, entry, &walker->sites.full);
    return &walker->stack;
}

void walk_blocked(struct stack *stack, const struct blocked *thread, bool whole)
{
    struct walker *walker = walker_of(stack);

    sites_begin_walk(&walker->sites, thread->plugins_stay ? PLUGINS_LOCKED : PLUGINS_UNSAFE);
    stack_clear(stack);
    frame_begin(&walker->frame, thread->read_page);
    for (size_t i = 0; i < CPU_REGISTERS; i++)
        walker->frame.registers[i] = i == CPU_STACK_POINTER ? thread->sp : UNKNOWN_VALUE;
    walker->frame.pc = thread->pc;
    stack->cut = walk(walker, whole) != REACHED_END;
}
