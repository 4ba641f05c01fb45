/* Builds a tree of stacks in which equal paths are one, and answers questions about its shape. */
#ifndef REPORT_GRAPH_STACK_TREE_H
#define REPORT_GRAPH_STACK_TREE_H

#include "report/base/pair_map.h"
#include "report/graph/graph.h"

/* The name of the made-up caller of stacks that were cut short. */
#define CUT_STACK_NAME "[stack cut]"

/* Starts zeroed. */
struct stack_tree {
    struct frame *frames;
    size_t count, capacity;
    struct pair_map paths;
};

/* Finds or adds the frame. `cut` counts only for a root. */
uint32_t stack_tree_add(struct stack_tree *tree, uint32_t parent, uint32_t function, bool cut);

/* Adds to a frame's own time. */
void stack_tree_charge(struct stack_tree *tree, uint32_t frame, double seconds, uint64_t hits);

/* Works out the totals, once every frame has been charged. */
void stack_tree_sum(struct stack_tree *tree);

/* For each frame, the nearest of its callers that has its key, or NO_INDEX. Keys are below
 * `key_count`, or NO_INDEX, which matches nothing. The caller frees the array. */
uint32_t *stack_tree_outer_frames(const struct stack_tree *tree, const uint32_t *keys,
                                  size_t key_count);

/* Likewise, whether a frame has a key that none of its callers has: adding up the totals of just
 * these counts recursion once. */
bool *stack_tree_outermost(const struct stack_tree *tree, const uint32_t *keys, size_t key_count);

void stack_tree_free(struct stack_tree *tree);

#endif
