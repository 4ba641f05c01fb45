/* Shares the bins of a classic histogram among spans, so that no time is gained or lost. */
#ifndef REPORT_GRAPH_HISTOGRAM_H
#define REPORT_GRAPH_HISTOGRAM_H

#include "report/graph/span.h"

void histogram_spread(const struct profile_histogram *histogram, double weight,
                      struct span_list *list);

/* A bin's width, to the nearest byte. */
uint64_t histogram_bin_bytes(const struct profile_histogram *histogram);

#endif
