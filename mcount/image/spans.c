/* A treap: a search tree by address, and a heap by a hash of it. Nothing recurses, as the stack
 * may be small. */
#include "mcount/image/spans.h"

#include "mcount/base/map.h"

static uint64_t rank(const struct span *span)
{
    return hash_bytes(0, &span->range.start, sizeof span->range.start);
}

static struct span **towards(struct span *from, const struct span *to)
{
    return to->range.start < from->range.start ? &from->below : &from->above;
}

void *spans_within(const struct spans *spans, struct range range)
{
    struct span *lowest = NULL;

    for (struct span *span = spans->root; span;) {
        if (span->range.end > range.start)
            lowest = span;
        span = lowest == span ? span->below : span->above;
    }
    return lowest && lowest->range.start < range.end ? lowest : NULL;
}

void *spans_add(struct spans *spans, struct range range, size_t size)
{
    struct span *added = pool_take(&spans->pool, size), **place = &spans->root;

    if (!added)
        return NULL;
    added->range = range;
    while (*place && rank(*place) > rank(added))
        place = towards(*place, added);

    /* What stood in its place is split between its two sides. */
    struct span **below = &added->below, **above = &added->above;

    for (struct span *span = *place; span; span = *towards(span, added)) {
        struct span ***side = span->range.start < range.start ? &below : &above;

        **side = span;
        *side = towards(span, added);
    }
    *below = *above = NULL;
    *place = added;
    return added;
}

void spans_remove(struct spans *spans, struct span *span)
{
    struct span **place = &spans->root, *below = span->below, *above = span->above;

    while (*place != span)
        place = towards(*place, span);
    while (below && above) {
        struct span **side = rank(below) > rank(above) ? &below : &above;

        *place = *side;
        place = towards(*side, span);
        *side = *place;
    }
    *place = below ? below : above;
    pool_give(&spans->pool, span);
}
