/* The arithmetic of a series that is more than a line. */
#include "report/diff/series.h"

#include "report/base/array.h"

#include <math.h>

#define ENOUGH_HITS 10

struct variation series_variation(const struct series *series, bool logarithmic)
{
    struct variation variation = {0};
    double *values = variation.within;

    for (enum side side = OLD; side < SIDES; values += series->count[side++]) {
        double mean = 0;

        for (size_t i = 0; i < series->count[side]; i++) {
            values[i] = logarithmic ? log(series->seconds[side][i]) : series->seconds[side][i];
            mean += values[i] / (double)series->count[side];
        }
        for (size_t i = 0; i < series->count[side]; i++)
            values[i] -= mean;
        variation.between += side == NEW ? mean : -mean;
    }
    return variation;
}

double covariation(const struct variation *a, const struct variation *b)
{
    double sum = 0;

    for (size_t i = 0; i < ARRAY_SIZE(a->within); i++)
        sum += a->within[i] * b->within[i];
    return sum;
}

bool is_well_sampled(const struct series *series)
{
    for (enum side side = OLD; side < SIDES; side++) {
        struct cost sum = series->sum[side];

        for (size_t i = 0; i < series->count[side]; i++)
            if (series->seconds[side][i] * (double)sum.hits <= ENOUGH_HITS * sum.seconds)
                return false;
    }
    return true;
}
