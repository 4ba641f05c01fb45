/* What GMONX_LIBRARY_CALLS means for a function's count. */
#ifndef REPORT_CODE_PARTIAL_H
#define REPORT_CODE_PARTIAL_H

#include "report/code/code.h"

#define PARTIAL_MARK " [partial]"

/* Whether any of the processes did. */
bool counts_library_calls(const struct profile *profile);

/* Marks the functions whose calls were counted only as they left other images. Where a function
 * has counted for itself too, those arcs lose their callee, so that no call counts twice. */
void code_mark_partly_counted(struct code *code);

#endif
