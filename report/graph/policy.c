/* Our own policy: gprof's layout without its faults. */
#include "report/graph/policy.h"

#include "report/graph/histogram.h"

const struct policy mended_policy = {
    .list_spans = spans_by_size,
    .line_at = image_line_at,
    .spread_samples = histogram_spread,
    .bin_bytes = histogram_bin_bytes,
};
