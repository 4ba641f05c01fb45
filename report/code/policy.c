/* Our own policy: gprof's without its faults. */
#include "report/code/policy.h"

#include "report/code/histogram.h"
#include "report/code/symspec.h"
#include "report/image/machine.h"

#include <inttypes.h>
#include <math.h>

static const char *keep_name(struct text_map *made, char *name)
{
    const char *kept = text_map_intern(made, name);

    free(name);
    return kept;
}

/* A gap is named for its image. A symbol loses its version, which would read as an image. */
static const char *name_span(const struct span *span, const char *label, struct text_map *made)
{
    if (!span->name)
        return keep_name(made, span->address ? xasprintf("<%s+%#" PRIx64 ">", label, span->address)
                                             : xasprintf("<%s>", label));

    const char *version = span->stub ? NULL : strchr(span->name, '@');
    if (!version || version == span->name || strcmp(version, "@plt") == 0)
        return span->name;
    return keep_name(made, xstrndup(span->name, (size_t)(version - span->name)));
}

static double ticks_per_sample(const struct profile_histogram *histogram, double ticks_per_second)
{
    if (isinf(ticks_per_second))
        return 1;
    return histogram->rate ? ticks_per_second / histogram->rate : 0;
}

const struct policy mended_policy = {
    .list_spans = spans_by_size,
    .name_span = name_span,
    .line_at = image_line_at,
    .ticks_per_sample = ticks_per_sample,
    .spread_samples = histogram_spread,
    .finds_call = machine_direct_transfer,
    .select = symspec_select,
    .arc_slash = symspec_arc_slash,
};
