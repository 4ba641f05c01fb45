/* The arcs that -k deletes, and those that -q and -Q name. */
#ifndef REPORT_MODEL_ARC_FILTER_H
#define REPORT_MODEL_ARC_FILTER_H

#include "report/base/word_list.h"
#include "report/code/code.h"

struct arc_pattern {
    bool *callers, *callees; /* by function */
    bool keeps;
};

struct arc_filter {
    struct arc_pattern *patterns; /* those that keep come first, and the first that fits decides */
    size_t count, capacity;
    bool restricted; /* an arc that none fits is deleted */
};

/* Texts that are not "caller/callee" are passed over, with a warning. */
struct arc_filter *arc_filter_create(const struct code *code, const struct spec_lists *specs,
                                     struct diagnostics *diagnostics);
void arc_filter_free(struct arc_filter *filter);

static inline bool arc_filter_keeps(const struct arc_filter *filter, uint32_t caller,
                                    uint32_t callee)
{
    for (size_t i = 0; i < filter->count; i++)
        if (filter->patterns[i].callers[caller] && filter->patterns[i].callees[callee])
            return filter->patterns[i].keeps;
    return !filter->restricted;
}

#endif
