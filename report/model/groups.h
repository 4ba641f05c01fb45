/* The model's samples added up by any of their keys. Every grouping has the same sum: the whole.
 * For totals by some key, give stack_tree_totals the model's stacks. */
#ifndef REPORT_MODEL_GROUPS_H
#define REPORT_MODEL_GROUPS_H

#include "report/model/model.h"

enum group_key {
    GROUP_FRAME = 1,    /* the whole stack, in a model that is measured */
    GROUP_FUNCTION = 2, /* the one whose own time it is */
    GROUP_IMAGE = 4,
    GROUP_LINE = 8, /* with each inlined call that leads to it, and its function; needs `lines` */
    GROUP_THREAD = 16, /* this and the next need DETAIL_THREADS */
    GROUP_PROCESS = 32,
    GROUP_WINDOW = 64,   /* needs DETAIL_WINDOWS */
    GROUP_KIND = 128,    /* user, kernel, or a kind of wait */
    WITH_OVERHEAD = 256, /* no key: adds the overhead, if the model keeps it */
};

/* A key is NO_INDEX, 0 or NULL if it was not asked for, or the profile does not say. */
struct group {
    uint32_t frame, function, image, thread, process;
    uint32_t kind;             /* of enum gmonfmt_measure */
    const struct place *place; /* of one of its addresses; `depth` of its positions count */
    size_t depth;
    uint64_t begin_ns, end_ns; /* from the start of the run */
    struct cost cost;
};

struct groups {
    struct group *items; /* in order of first appearance; the caller frees them */
    size_t count, capacity;
};

/* `keys` are of enum group_key. */
struct groups model_groups(const struct model *model, unsigned keys);

/* Fails, naming `what` as the one in need, unless the groups can say whose time is left. */
bool model_check_threads(const struct model *model, const char *what,
                         struct diagnostics *diagnostics);

#endif
