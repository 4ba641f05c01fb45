/* What the exports share. */
#ifndef REPORT_EXPORT_COMMON_H
#define REPORT_EXPORT_COMMON_H

#include "report/model/model.h"

#include <math.h>

static inline long long microseconds(double seconds)
{
    return llround(seconds * 1e6);
}

/* For a format that has no place to say so itself. */
static inline void warn_if_estimated(const struct model *model, struct diagnostics *diagnostics)
{
    if (!model->measured && model->whole.seconds > 0)
        warning(diagnostics, "the profile has no stacks: those written are estimated from call "
                             "counts, and only their last function is measured");
}

#endif
