/* Each function's own time, kept apart by thread, process or rank. */
#ifndef REPORT_VIEW_PORTIONS_H
#define REPORT_VIEW_PORTIONS_H

#include "report/slice/slice.h"

struct portion {
    uint32_t owner, function;
    struct cost cost;
};

struct portions {
    struct portion *items; /* one for each pair; none if the samples do not name their threads */
    size_t count;
    struct cost *sums; /* by owner */
};

/* `owners` gives each thread's owner, below `owner_count`, or NO_INDEX. Fails if the profile has
 * no threads, or cannot say which of them --focus and --hide leave time in. */
bool portions_collect(struct portions *portions, const struct slice *slice, const uint32_t *owners,
                      size_t owner_count, struct diagnostics *diagnostics);

void portions_free(struct portions *portions);

#endif
