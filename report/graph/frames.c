/* Folds the profile's tree of addresses into a tree of functions. */
#include "report/base/array.h"
#include "report/graph/builder.h"

#include <math.h>

/* Stands for a parent where the outer frames are unknown. */
#define CUT (NO_INDEX - 1)

struct frame_builder {
    struct builder *builder;
    struct pair_map frames;
    size_t capacity;
};

/* An arc that the filter deletes leaves its callee a root. */
static uint32_t frame_under(struct frame_builder *frames, uint32_t parent, uint32_t function)
{
    struct graph *graph = frames->builder->graph;

    if (parent < CUT &&
        !arc_filter_keeps(frames->builder->filter, graph->frames[parent].function, function))
        parent = NO_INDEX;

    uint32_t index = pair_map_add(&frames->frames, parent, function);
    if (index < graph->frame_count)
        return index;
    struct frame frame = {.function = function, .parent = NO_INDEX, .arc = NO_INDEX};
    if (parent < CUT) {
        frame.parent = parent;
        frame.arc = builder_arc(frames->builder, graph->frames[parent].function, function);
        graph->arcs[frame.arc].sampled = true;
    }
    frame.cut = parent == CUT;
    *ARRAY_PUSH(graph->frames, graph->frame_count, frames->capacity) = frame;
    return index;
}

static void add_histogram_frames(struct frame_builder *frames)
{
    struct graph *graph = frames->builder->graph;

    for (uint32_t i = 0; graph->ticks > 0 && i < graph->function_count; i++) {
        struct function *function = &graph->functions[i];

        if (function->self_ticks == 0)
            continue;
        uint32_t frame = frame_under(frames, NO_INDEX, i);
        function->self_hits =
            (uint64_t)llrint(function->self_ticks / graph->ticks * (double)graph->hits);
        graph->frames[frame].self_ticks = function->self_ticks;
        graph->frames[frame].self_hits = function->self_hits;
    }
}

static void add_samples(struct graph *graph, uint32_t index, const struct profile_node *node)
{
    struct frame *frame = &graph->frames[index];

    frame->self_ticks += (double)node->ns;
    frame->self_hits += node->hits;
    graph->functions[frame->function].self_ticks += (double)node->ns;
    graph->functions[frame->function].self_hits += node->hits;
    graph->ticks += (double)node->ns;
    graph->hits += node->hits;
}

/* Overhead is a root wherever it was met, so that no caller is charged for it, and it is no part
 * of the stacks that pass through it. */
static void add_node_frames(struct frame_builder *frames)
{
    struct graph *graph = frames->builder->graph;
    const struct profile *profile = graph->profile;
    uint32_t *frame_of = XNEWVEC(uint32_t, profile->node_count);

    for (size_t i = 0; i < profile->node_count; i++) {
        const struct profile_node *node = &profile->nodes[i];
        uint32_t function = graph_function_at(graph, node->at);

        frame_of[i] = node->cut ? CUT : NO_INDEX;
        if (node->parent != NO_INDEX)
            frame_of[i] = frame_of[node->parent];
        if (graph->measured && graph->functions[function].kind != FUNCTION_OVERHEAD) {
            frame_of[i] = frame_under(frames, frame_of[i], function);
            add_samples(graph, frame_of[i], node);
        } else if (node->ns || node->hits) {
            add_samples(graph, frame_under(frames, NO_INDEX, function), node);
        }
    }
    free(frame_of);
}

static void add_up_frames(struct graph *graph)
{
    for (size_t i = graph->frame_count; i-- > 0;) {
        struct frame *frame = &graph->frames[i];

        frame->self_seconds = frame->self_ticks / graph->ticks_per_second;
        frame->total_seconds += frame->self_seconds;
        frame->total_hits += frame->self_hits;
        if (frame->parent != NO_INDEX) {
            graph->frames[frame->parent].total_seconds += frame->total_seconds;
            graph->frames[frame->parent].total_hits += frame->total_hits;
        }
    }
}

/* The state of a depth-first walk. Links hold an index plus 1, so that 0 is none. */
struct walk {
    uint32_t *first_child, *next_sibling; /* by frame */
    uint32_t *innermost;                  /* by function: its frame on the present stack */
    bool *on_stack;                       /* by arc */
};

static void enter_frame(struct walk *walk, struct frame *frames, uint32_t index)
{
    struct frame *frame = &frames[index];

    frame->outer = walk->innermost[frame->function] - 1;
    walk->innermost[frame->function] = index + 1;
    if (frame->arc != NO_INDEX) {
        frame->repeats_arc = walk->on_stack[frame->arc];
        walk->on_stack[frame->arc] = true;
    }
}

static void leave_frame(struct walk *walk, const struct frame *frame)
{
    walk->innermost[frame->function] = frame->outer + 1;
    if (frame->arc != NO_INDEX)
        walk->on_stack[frame->arc] = frame->repeats_arc;
}

static void walk_from(struct walk *walk, struct frame *frames, uint32_t at)
{
    enter_frame(walk, frames, at);
    while (at != NO_INDEX) {
        uint32_t child = walk->first_child[at] - 1;

        if (child == NO_INDEX) {
            leave_frame(walk, &frames[at]);
            at = frames[at].parent;
        } else {
            walk->first_child[at] = walk->next_sibling[child];
            at = child;
            enter_frame(walk, frames, at);
        }
    }
}

static void mark_recursion(struct graph *graph)
{
    struct walk walk = {
        .first_child = XCNEWVEC(uint32_t, graph->frame_count),
        .next_sibling = XCNEWVEC(uint32_t, graph->frame_count),
        .innermost = XCNEWVEC(uint32_t, graph->function_count),
        .on_stack = XCNEWVEC(bool, graph->arc_count),
    };

    for (uint32_t i = (uint32_t)graph->frame_count; i-- > 0;) {
        uint32_t parent = graph->frames[i].parent;

        if (parent == NO_INDEX) {
            walk_from(&walk, graph->frames, i);
        } else {
            walk.next_sibling[i] = walk.first_child[parent];
            walk.first_child[parent] = i + 1;
        }
    }
    free(walk.first_child);
    free(walk.next_sibling);
    free(walk.innermost);
    free(walk.on_stack);
}

void builder_add_frames(struct builder *builder)
{
    struct frame_builder frames = {.builder = builder};

    add_histogram_frames(&frames);
    add_node_frames(&frames);
    pair_map_free(&frames.frames);
    add_up_frames(builder->graph);
    mark_recursion(builder->graph);
}
