/* The tree of stacks that all threads share.
 * Call with the lock held and the recording open. A node's number is 0 if memory ran out. */
#ifndef MCOUNT_SAMPLE_TREE_H
#define MCOUNT_SAMPLE_TREE_H

#include "mcount/unwind/walk.h"

/* Past this, a stack that is not in the tree is kept as its innermost frame, marked as cut. */
#define MOST_NODES 1000000

/* The node at which the stack ends. */
uint32_t tree_add_stack(const struct stack *stack);

/* The node for time spent in the runtime. */
uint32_t tree_overhead(void);

/* In a forked child. */
void tree_forget(void);

#endif
