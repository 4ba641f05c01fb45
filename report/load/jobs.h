/* Finds ranks of different parallel jobs in one merge. */
#ifndef REPORT_LOAD_JOBS_H
#define REPORT_LOAD_JOBS_H

#include "report/base/error.h"
#include "report/profile/profile.h"

void warn_of_mixed_jobs(const struct profile *profile, struct diagnostics *diagnostics);

#endif
