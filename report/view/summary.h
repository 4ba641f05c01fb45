/* The few lines that lead gprof's reports, for a profile that has processes. */
#ifndef REPORT_VIEW_SUMMARY_H
#define REPORT_VIEW_SUMMARY_H

#include "report/model/model.h"

#include <stdio.h>

void print_summary(FILE *out, const struct model *model);

#endif
