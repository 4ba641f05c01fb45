/* Shares the bins of a classic histogram among spans, so that no time is gained or lost. */
#ifndef REPORT_CODE_HISTOGRAM_H
#define REPORT_CODE_HISTOGRAM_H

#include "report/code/span.h"

void histogram_spread(const struct profile_histogram *histogram, double weight,
                      struct span_list *list);

/* The middle of a bin. */
struct location bin_location(const struct profile_histogram *histogram, size_t bin);

#endif
