/* A tree of stacks as an array in which parents precede children, so that no pass recurses. */
#include "report/model/stack_tree.h"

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

void stack_tree_finish(struct stack_tree *tree)
{
    pair_map_free(&tree->paths);
    tree->paths = (struct pair_map){0};
    for (size_t i = tree->count; i-- > 0;) {
        struct frame *frame = &tree->frames[i];

        cost_add(&frame->total, frame->self);
        if (frame->parent != NO_INDEX)
            cost_add(&tree->frames[frame->parent].total, frame->total);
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

uint32_t *stack_tree_outer_frames(const struct stack_tree *tree, frame_key *key_of,
                                  const void *context, size_t key_count)
{
    uint32_t *outer = XNEWVEC(uint32_t, tree->count);
    uint32_t *descendants = XCNEWVEC(uint32_t, tree->count);
    uint32_t *order = depth_first_order(tree, descendants);
    uint32_t *end = XNEWVEC(uint32_t, tree->count);
    uint32_t *latest = XNEWVEC(uint32_t, key_count);

    for (size_t key = 0; key < key_count; key++)
        latest[key] = NO_INDEX;
    for (uint32_t position = 0; position < tree->count; position++) {
        uint32_t frame = order[position], key = key_of(context, &tree->frames[frame]);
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

struct cost *stack_tree_totals(const struct stack_tree *tree, frame_key *key_of,
                               const void *context, size_t key_count)
{
    uint32_t *outer = stack_tree_outer_frames(tree, key_of, context, key_count);
    struct cost *totals = XCNEWVEC(struct cost, key_count);

    for (size_t i = 0; i < tree->count; i++) {
        uint32_t key = key_of(context, &tree->frames[i]);

        if (key != NO_INDEX && outer[i] == NO_INDEX)
            cost_add(&totals[key], tree->frames[i].total);
    }
    free(outer);
    return totals;
}

uint32_t frame_function(const void *context, const struct frame *frame)
{
    (void)context;
    return frame->function;
}

uint32_t frame_arc(const void *context, const struct frame *frame)
{
    (void)context;
    return frame->arc;
}

void stack_tree_free(struct stack_tree *tree)
{
    free(tree->frames);
    pair_map_free(&tree->paths);
}
