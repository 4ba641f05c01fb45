/* A tree of stacks as an array in which parents precede children, so that no pass recurses. */
#include "report/graph/stack_tree.h"

#include "report/base/array.h"

#define CUT_PARENT (NO_INDEX - 1)

uint32_t stack_tree_add(struct stack_tree *tree, uint32_t parent, uint32_t function, bool cut)
{
    cut = cut && parent == NO_INDEX;

    uint32_t frame = pair_map_add(&tree->paths, cut ? CUT_PARENT : parent, function);
    if (frame == tree->count)
        *ARRAY_PUSH(tree->frames, tree->count, tree->capacity) =
            (struct frame){.function = function, .parent = parent, .cut = cut, .arc = NO_INDEX};
    return frame;
}

void stack_tree_charge(struct stack_tree *tree, uint32_t frame, double seconds, uint64_t hits)
{
    tree->frames[frame].self_seconds += seconds;
    tree->frames[frame].self_hits += hits;
}

void stack_tree_sum(struct stack_tree *tree)
{
    for (size_t i = tree->count; i-- > 0;) {
        struct frame *frame = &tree->frames[i];

        frame->total_seconds += frame->self_seconds;
        frame->total_hits += frame->self_hits;
        if (frame->parent != NO_INDEX) {
            tree->frames[frame->parent].total_seconds += frame->total_seconds;
            tree->frames[frame->parent].total_hits += frame->total_hits;
        }
    }
}

/* The frames in depth-first order, in which each is followed by its descendants[frame]. */
static uint32_t *depth_first_order(const struct stack_tree *tree, uint32_t *descendants)
{
    uint32_t *order = XCNEWVEC(uint32_t, tree->count);
    uint32_t *next_child = XCNEWVEC(uint32_t, tree->count);
    uint32_t next_root = 0;

    for (size_t i = tree->count; i-- > 0;)
        if (tree->frames[i].parent != NO_INDEX)
            descendants[tree->frames[i].parent] += descendants[i] + 1;
    for (uint32_t i = 0; i < tree->count; i++) {
        uint32_t parent = tree->frames[i].parent;
        uint32_t *position = parent == NO_INDEX ? &next_root : &next_child[parent];

        order[*position] = i;
        next_child[i] = *position + 1;
        *position += descendants[i] + 1;
    }
    free(next_child);
    return order;
}

uint32_t *stack_tree_outer_frames(const struct stack_tree *tree, const uint32_t *keys,
                                  size_t key_count)
{
    uint32_t *outer = XNEWVEC(uint32_t, tree->count);
    uint32_t *descendants = XCNEWVEC(uint32_t, tree->count);
    uint32_t *order = depth_first_order(tree, descendants);
    uint32_t *end = XNEWVEC(uint32_t, tree->count);
    uint32_t *latest = XNEWVEC(uint32_t, key_count);

    for (size_t key = 0; key < key_count; key++)
        latest[key] = NO_INDEX;
    for (uint32_t position = 0; position < tree->count; position++) {
        uint32_t frame = order[position], key = keys[frame];
        uint32_t candidate = key == NO_INDEX ? NO_INDEX : latest[key];

        /* A frame that the walk has left is passed over once, and never met again. */
        while (candidate != NO_INDEX && end[candidate] <= position)
            candidate = outer[candidate];
        outer[frame] = candidate;
        end[frame] = position + 1 + descendants[frame];
        if (key != NO_INDEX)
            latest[key] = frame;
    }
    free(latest);
    free(end);
    free(order);
    free(descendants);
    return outer;
}

bool *stack_tree_outermost(const struct stack_tree *tree, const uint32_t *keys, size_t key_count)
{
    uint32_t *outer = stack_tree_outer_frames(tree, keys, key_count);
    bool *outermost = XNEWVEC(bool, tree->count);

    for (size_t i = 0; i < tree->count; i++)
        outermost[i] = keys[i] != NO_INDEX && outer[i] == NO_INDEX;
    free(outer);
    return outermost;
}

void stack_tree_free(struct stack_tree *tree)
{
    free(tree->frames);
    pair_map_free(&tree->paths);
}
