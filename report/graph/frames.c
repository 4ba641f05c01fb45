/* Folds the profile's tree of addresses into a tree of functions. */
#include "report/base/array.h"
#include "report/graph/builder.h"
#include "report/graph/stack_tree.h"

#include <math.h>

/* Stands for a parent where the outer frames are unknown. */
#define CUT (NO_INDEX - 1)

struct frame_builder {
    struct builder *builder;
    struct stack_tree tree;
};

/* An arc that the filter deletes leaves its callee a root. */
static uint32_t frame_under(struct frame_builder *frames, uint32_t parent, uint32_t function)
{
    struct builder *builder = frames->builder;
    struct stack_tree *tree = &frames->tree;
    uint32_t caller = parent < tree->count ? tree->frames[parent].function : NO_INDEX;

    if (caller == NO_INDEX || !arc_filter_keeps(builder->filter, caller, function))
        return stack_tree_add(tree, NO_INDEX, function, parent == CUT);

    uint32_t index = stack_tree_add(tree, parent, function, false);
    struct frame *frame = &tree->frames[index];
    if (frame->arc == NO_INDEX) {
        frame->arc = builder_arc(builder, caller, function);
        builder->graph->arcs[frame->arc].sampled = true;
    }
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
        frames->tree.frames[frame].self_ticks = function->self_ticks;
        frames->tree.frames[frame].self_hits = function->self_hits;
    }
}

static void add_samples(struct frame_builder *frames, uint32_t index,
                        const struct profile_node *node)
{
    struct graph *graph = frames->builder->graph;
    struct frame *frame = &frames->tree.frames[index];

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
            add_samples(frames, frame_of[i], node);
        } else if (node->ns || node->hits) {
            add_samples(frames, frame_under(frames, NO_INDEX, function), node);
        }
    }
    free(frame_of);
}

static void mark_recursion(struct stack_tree *tree, const struct graph *graph)
{
    uint32_t *functions = XNEWVEC(uint32_t, tree->count);
    uint32_t *arcs = XNEWVEC(uint32_t, tree->count);

    for (size_t i = 0; i < tree->count; i++) {
        functions[i] = tree->frames[i].function;
        arcs[i] = tree->frames[i].arc;
    }

    uint32_t *same_function = stack_tree_outer_frames(tree, functions, graph->function_count);
    uint32_t *same_arc = stack_tree_outer_frames(tree, arcs, graph->arc_count);
    for (size_t i = 0; i < tree->count; i++) {
        tree->frames[i].outer = same_function[i];
        tree->frames[i].repeats_arc = same_arc[i] != NO_INDEX;
    }
    free(same_arc);
    free(same_function);
    free(arcs);
    free(functions);
}

void builder_add_frames(struct builder *builder)
{
    struct frame_builder frames = {.builder = builder};
    struct stack_tree *tree = &frames.tree;
    struct graph *graph = builder->graph;

    add_histogram_frames(&frames);
    add_node_frames(&frames);
    pair_map_free(&tree->paths);
    for (size_t i = 0; i < tree->count; i++)
        tree->frames[i].self_seconds = tree->frames[i].self_ticks / graph->ticks_per_second;
    stack_tree_sum(tree);
    mark_recursion(tree, graph);
    graph->frames = tree->frames;
    graph->frame_count = tree->count;
}
