/* What every policy does with a list of spans. */
#include "report/code/span.h"

#include "report/base/array.h"

#include <sys/param.h>

void span_append(struct span_list *list, struct span span)
{
    *ARRAY_PUSH(list->spans, list->count, list->capacity) = span;
}

static int compare_spans(const void *left_pointer, const void *right_pointer)
{
    const struct span *left = left_pointer, *right = right_pointer;

    return COMPARE(left->address, right->address)
               ?: COMPARE(left->rank, right->rank) ?: COMPARE(left->order, right->order);
}

void spans_keep_best(struct span_list *list)
{
    if (!list->count)
        return;
    qsort(list->spans, list->count, sizeof *list->spans, compare_spans);

    struct span *kept = list->spans;
    for (const struct span *span = kept + 1; span < list->spans + list->count; span++) {
        if (span->address != kept->address) {
            *++kept = *span;
        } else {
            kept->order = MIN(kept->order, span->order);
            kept->shared = true;
        }
    }
    list->count = (size_t)(kept - list->spans) + 1;
}

void spans_fill_gaps(struct span_list *list)
{
    struct span_list filled = {0};
    uint64_t covered = 0;

    for (size_t i = 0; i < list->count; i++) {
        if (list->spans[i].address > covered)
            span_append(&filled, (struct span){covered, list->spans[i].address, .entry = true});
        span_append(&filled, list->spans[i]);
        covered = list->spans[i].end;
    }
    if (covered < UINT64_MAX)
        span_append(&filled, (struct span){covered, UINT64_MAX, .entry = true});
    free(list->spans);
    *list = filled;
}
