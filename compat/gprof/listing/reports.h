/* gprof's reports, in gprof's layout. */
#ifndef COMPAT_GPROF_LISTING_REPORTS_H
#define COMPAT_GPROF_LISTING_REPORTS_H

#include "report/cli/listing_options.h"
#include "report/model/model.h"

#include <stdio.h>

bool listing_write(FILE *out, const struct model *model, const struct listing_options *options,
                   struct diagnostics *diagnostics);

/* The totals that the call graph shows when none of gprof's filters is given: seconds by function
 * and by arc. */
void listing_totals(const struct model *model, double *functions, double *arcs);

#endif
