/* Decides which changes are regressions. */
#ifndef REPORT_DIFF_GATE_H
#define REPORT_DIFF_GATE_H

#include "report/diff/changes.h"

/* Sets every `regressed`, by the limits in the options. */
void gate_judge(struct changes *changes);

#endif
