/* gprofx diff: what changed between two runs. */
#ifndef REPORT_DIFF_DIFF_H
#define REPORT_DIFF_DIFF_H

#include "report/base/error.h"
#include "report/model/model.h"

#include <stdio.h>

/* The exit status for a regression past --fail-above. Errors give 1. */
#define DIFF_EXIT_REGRESSION 2

struct diff_options {
    const char *old_path, *new_path; /* as the user named them */
    bool json;
    bool has_threshold;
    double threshold_percent;
};

/* Sets `regressed` if there is a threshold and the new run is past it. Fails if either profile's
 * binaries have changed or gone since it was recorded. */
bool diff_write(FILE *out, const struct model *old_model, const struct model *new_model,
                const struct diff_options *options, bool *regressed,
                struct diagnostics *diagnostics);

#endif
