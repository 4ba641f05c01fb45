/* Unrolls the call graph into a tree. Functions are put in one order, callers first, and only the
 * arcs that run forward in it are followed: all but some inside cycles. */
#include "report/slice/estimated_stacks.h"

#include "report/base/array.h"
#include "report/base/heap.h"

#include <math.h>

/* The paths of a graph can be exponentially many. These bound the tree, and the work. */
#define THINNEST_PATH 1e-5 /* of all the time */
#define MOST_STEPS 2000000
#define DEEPEST_PATH 256 /* exports spell out every path in full */

struct path {
    double fraction; /* of its last function */
    uint32_t depth;
};

struct unrolling {
    const struct graph *graph;
    uint32_t *order;
    uint32_t *position;      /* by function: its place in `order`, from 1; 0 until it has one */
    uint64_t *forward_calls; /* by function: over the arcs that are followed */
    double *seconds;         /* by function: its own and, in proportion, its callees' */
    double *unplaced;        /* by function: the fraction of it that no path has reached */
    struct stack_tree tree;
    struct path *paths; /* by frame */
    size_t path_capacity, steps;
};

static const struct arc *outgoing_arc(const struct graph *graph, uint32_t index)
{
    return &graph->arcs[graph->outgoing.arcs[index]];
}

static void offer(struct heap *candidates, const struct unrolling *unrolling, uint32_t function)
{
    const struct function *offered = &unrolling->graph->functions[function];
    double calls = (double)function_outside_calls(offered);
    double waiting = calls - (double)unrolling->forward_calls[function];

    heap_push(candidates, waiting > 0 ? lround(ceil(1e9 * waiting / calls)) : 0, function);
}

/* A function comes after all its callers outside its cycle. Inside one, the next is the member that
 * has the least part of its calls still to come, as those are the calls that get ignored. */
static void order_functions(struct unrolling *unrolling)
{
    const struct graph *graph = unrolling->graph;
    uint32_t *callers_to_come = XCNEWVEC(uint32_t, graph->function_count);
    struct heap candidates = {0};
    uint32_t placed = 0;

    for (size_t i = 0; i < graph->arc_count; i++)
        callers_to_come[graph->arcs[i].callee] += !arc_is_recursive(graph, &graph->arcs[i]);
    for (uint32_t i = 0; i < graph->function_count; i++)
        if (!callers_to_come[i])
            offer(&candidates, unrolling, i);
    for (uint32_t caller; heap_pop(&candidates, &caller);) {
        if (unrolling->position[caller])
            continue;
        unrolling->order[placed++] = caller;
        unrolling->position[caller] = placed;
        for (uint32_t i = graph->outgoing.start[caller]; i < graph->outgoing.start[caller + 1];
             i++) {
            const struct arc *arc = outgoing_arc(graph, i);

            if (unrolling->position[arc->callee])
                continue;
            unrolling->forward_calls[arc->callee] += arc->calls;
            callers_to_come[arc->callee] -= !arc_is_recursive(graph, arc);
            if (!callers_to_come[arc->callee])
                offer(&candidates, unrolling, arc->callee);
        }
    }
    free(candidates.items);
    free(callers_to_come);
}

/* The fraction of the callee that belongs to the caller. */
static double arc_fraction(const struct unrolling *unrolling, const struct arc *arc)
{
    if (!arc->calls || unrolling->position[arc->callee] <= unrolling->position[arc->caller])
        return 0;
    return (double)arc->calls / (double)unrolling->forward_calls[arc->callee];
}

static void add_up_seconds(struct unrolling *unrolling)
{
    const struct graph *graph = unrolling->graph;

    for (size_t place = graph->function_count; place-- > 0;) {
        uint32_t caller = unrolling->order[place];

        unrolling->seconds[caller] = graph->functions[caller].self_seconds;
        for (uint32_t i = graph->outgoing.start[caller]; i < graph->outgoing.start[caller + 1];
             i++) {
            const struct arc *arc = outgoing_arc(graph, i);

            unrolling->seconds[caller] +=
                arc_fraction(unrolling, arc) * unrolling->seconds[arc->callee];
        }
    }
}

static void add_frame(struct unrolling *unrolling, uint32_t parent, uint32_t function,
                      double fraction, bool cut)
{
    const struct function *whole = &unrolling->graph->functions[function];
    uint32_t depth = parent == NO_INDEX ? 1 : unrolling->paths[parent].depth + 1;
    size_t count = unrolling->tree.count;
    uint32_t frame = stack_tree_add(&unrolling->tree, parent, function, cut);

    *ARRAY_PUSH(unrolling->paths, count, unrolling->path_capacity) = (struct path){fraction, depth};
    stack_tree_charge(&unrolling->tree, frame, fraction * whole->self_seconds, 0);
}

static void add_callees(struct unrolling *unrolling, uint32_t frame)
{
    const struct graph *graph = unrolling->graph;
    uint32_t caller = unrolling->tree.frames[frame].function;

    for (uint32_t i = graph->outgoing.start[caller]; i < graph->outgoing.start[caller + 1]; i++) {
        const struct arc *arc = outgoing_arc(graph, i);
        double fraction = unrolling->paths[frame].fraction * arc_fraction(unrolling, arc);
        double seconds = fraction * unrolling->seconds[arc->callee];
        size_t steps = graph->outgoing.start[arc->callee + 1] - graph->outgoing.start[arc->callee];

        if (seconds > THINNEST_PATH * graph->sampled_seconds && unrolling->steps < MOST_STEPS &&
            unrolling->paths[frame].depth < DEEPEST_PATH) {
            unrolling->steps += 1 + steps;
            add_frame(unrolling, frame, arc->callee, fraction, false);
        } else {
            unrolling->unplaced[arc->callee] += fraction;
        }
    }
}

/* Deals each function's samples out to its frames, so that rounding loses none. */
static void deal_hits(struct unrolling *unrolling)
{
    const struct graph *graph = unrolling->graph;
    double *dealt = XCNEWVEC(double, graph->function_count);

    for (size_t i = 0; i < unrolling->tree.count; i++) {
        struct frame *frame = &unrolling->tree.frames[i];
        double before = dealt[frame->function];

        dealt[frame->function] +=
            unrolling->paths[i].fraction * (double)graph->functions[frame->function].self_hits;
        frame->self_hits = (uint64_t)(round(dealt[frame->function]) - round(before));
    }
    free(dealt);
}

struct stack_tree estimate_stacks(const struct graph *graph)
{
    size_t count = graph->function_count;
    struct unrolling unrolling = {
        .graph = graph,
        .order = XCNEWVEC(uint32_t, count),
        .position = XCNEWVEC(uint32_t, count),
        .forward_calls = XCNEWVEC(uint64_t, count),
        .seconds = XCNEWVEC(double, count),
        .unplaced = XCNEWVEC(double, count),
    };
    uint32_t frame = 0;

    order_functions(&unrolling);
    add_up_seconds(&unrolling);
    for (size_t place = 0; place < count; place++) {
        uint32_t function = unrolling.order[place];
        bool called = unrolling.forward_calls[function] > 0;
        double fraction = called ? unrolling.unplaced[function] : 1;

        if (fraction * unrolling.seconds[function] > 0)
            add_frame(&unrolling, NO_INDEX, function, fraction, called);
        while (frame < unrolling.tree.count)
            add_callees(&unrolling, frame++);
    }
    deal_hits(&unrolling);
    free(unrolling.order);
    free(unrolling.position);
    free(unrolling.forward_calls);
    free(unrolling.seconds);
    free(unrolling.unplaced);
    free(unrolling.paths);
    return unrolling.tree;
}
