/* The comparison of two runs, before it is printed. */
#ifndef REPORT_DIFF_CHANGES_H
#define REPORT_DIFF_CHANGES_H

#include "report/diff/diff.h"
#include "report/diff/match.h"
#include "report/model/model.h"

struct time_change {
    double seconds[SIDES];
    double margin;  /* a change up to this size is noise */
    bool regressed; /* past the threshold */
};

struct change {
    const struct figures *function[SIDES]; /* all zero on a side that lacks it */
    struct cost total[SIDES];
    enum side side; /* with `index`, where its name is */
    uint32_t index;
    struct time_change self;
};

struct changes {
    const struct diff_options *options;
    const struct model *models[SIDES];
    struct time_change whole;
    bool by_kernel;       /* `whole` is CPU time; otherwise it is sampled time */
    bool suspect;         /* the clock may have skewed either run, so no time is judged */
    bool measured;        /* both runs' totals come from stacks */
    struct change *items; /* by the size of the change in self time; overhead is not one */
    size_t count;
    bool regressed;
};

static inline double time_delta(const struct time_change *change)
{
    return change->seconds[NEW] - change->seconds[OLD];
}

bool is_noise(const struct time_change *change);

/* The size of the change in calls, recursive or not, which a signed type might not hold. */
uint64_t calls_distance(const struct change *change);

struct changes changes_compute(const struct model *const models[SIDES],
                               const struct diff_options *options);

void changes_print_text(FILE *out, const struct changes *changes);
void changes_print_json(FILE *out, const struct changes *changes);

#endif
