/* The calls that --fail-on-calls judges. They never depend on where samples fell. */
#ifndef REPORT_DIFF_CALLS_H
#define REPORT_DIFF_CALLS_H

#include "report/model/model.h"

/* By function, in an array to be freed. Under --focus, only calls of a focused function count, and
 * calls made by any function that one leads to. A hidden function has none. */
uint64_t *judged_calls(const struct model *model);

#endif
