/* Interns nodes in the arena, so that the profile grows with distinct paths only. */
#include "mcount/sample/tree.h"

#include "mcount/image/registry.h"
#include "mcount/settings.h"
#include "mcount/store/arena.h"

static struct {
    struct map nodes; /* to a number */
    uint32_t count;
} tree;

static uint32_t intern(uint32_t parent, struct location at, bool may_add)
{
    struct map_key key = {at.image, at.address, parent};

    if (!at.image || !(may_add || map_has(&tree.nodes, key)))
        return 0;

    uint64_t *number = map_at(&tree.nodes, key);
    struct gmonfmt_node node = {at.address, at.image, parent};

    if (number && !*number &&
        arena_append(&(struct gmonfmt_body){GMONFMT_NODES, {{&node, sizeof node}}}))
        *number = ++tree.count;
    return number ? (uint32_t)*number : 0;
}

static struct location place(const struct stack_frame *frame)
{
    return registry_place(frame->address, frame->in_image ? &frame->location : NULL);
}

uint32_t tree_add_stack(const struct stack *stack)
{
    uint32_t node = stack->cut && settings.stacks ? GMONFMT_PARENT_CUT : GMONFMT_PARENT_NONE;

    for (size_t i = stack->depth; i-- > 0;) {
        node = intern(node, place(&stack->frames[i]), tree.count < MOST_NODES);
        if (!node)
            return intern(GMONFMT_PARENT_CUT, place(&stack->frames[0]), true);
    }
    return node;
}

uint32_t tree_overhead(void)
{
    return intern(GMONFMT_PARENT_NONE, registry_place((uintptr_t)runtime_code_start, NULL), true);
}

void tree_forget(void)
{
    tree = (__typeof__(tree)){0};
}
