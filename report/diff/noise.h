/* How far two measurements of an unchanged time may lie apart. */
#ifndef REPORT_DIFF_NOISE_H
#define REPORT_DIFF_NOISE_H

#include "report/model/model.h"

/* The chance that sampling alone flags any function at all, in a diff of two equal runs. */
#define FALSE_ALARM_CHANCE 0.01

/* Runs of one program differ by this fraction for reasons that no number of samples removes. */
#define RUN_VARIATION 0.05

/* How many standard errors a change must reach, when `comparisons` are made at once. */
double noise_threshold(size_t comparisons);

/* The largest change in seconds that is still noise. `*_run` are the whole runs' figures. */
double noise_margin(struct cost old_part, struct cost old_run, struct cost new_part,
                    struct cost new_run, double threshold);

#endif
