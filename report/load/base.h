/* --base: takes an earlier reading of the same processes off a later one. */
#ifndef REPORT_LOAD_BASE_H
#define REPORT_LOAD_BASE_H

#include "report/load/merge.h"

/* The base's rows, from `start` on, are gone afterwards. A process that only the base has is passed
 * over, and one that it lacks stays whole. Arcs stay, even with a count of 0. */
bool profile_take_off_base(struct profile *profile, struct base_start start,
                           struct diagnostics *diagnostics);

#endif
