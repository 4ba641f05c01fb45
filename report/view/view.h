/* The views for a terminal, which --view selects. */
#ifndef REPORT_VIEW_VIEW_H
#define REPORT_VIEW_VIEW_H

#include "report/slice/slice.h"

#include <stdio.h>

struct view {
    const char *name;
    bool needs_samples; /* the profile must be loaded with its samples kept apart by thread */

    /* Fits the width of `out`, and uses colour, only if it is a terminal. */
    bool (*write)(FILE *out, const struct slice *slice, struct diagnostics *diagnostics);
};

/* Returns NULL, with an error that lists the views, if none has this name. */
const struct view *view_find(const char *name, struct diagnostics *diagnostics);

#endif
