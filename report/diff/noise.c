/* Treats each function's samples as a Poisson count, which overstates the error of a regular
 * sampler, and shares the chance of a false alarm among all comparisons (Bonferroni). */
#include "report/diff/noise.h"

#include <math.h>

/* The slowest common kernel tick: what one sample would have weighed in a run that got none. */
#define LONGEST_TICK_SECONDS 0.01

double noise_threshold(size_t comparisons)
{
    double chance = FALSE_ALARM_CHANCE / (comparisons ? (double)comparisons : 1);
    double low = 0, high = 10;

    while (high - low > 1e-6) {
        double middle = (low + high) / 2;

        *(erfc(middle / M_SQRT2) > chance ? &low : &high) = middle;
    }
    return high;
}

static double seconds_per_sample(struct cost part, struct cost run)
{
    double usual = run.hits ? run.seconds / (double)run.hits : LONGEST_TICK_SECONDS;

    return part.hits ? fmax(usual, part.seconds / (double)part.hits) : usual;
}

double noise_margin(struct cost old_part, struct cost old_run, struct cost new_part,
                    struct cost new_run, double threshold)
{
    /* If nothing changed, both measure the mean, each with variance mean * seconds per sample. */
    double mean = (old_part.seconds + new_part.seconds) / 2;
    double variance =
        mean * (seconds_per_sample(old_part, old_run) + seconds_per_sample(new_part, new_run));

    return fmax(threshold * sqrt(variance), RUN_VARIATION * mean);
}
