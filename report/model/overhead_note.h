/* The summary's note on the cost of profiling. */
#ifndef REPORT_MODEL_OVERHEAD_NOTE_H
#define REPORT_MODEL_OVERHEAD_NOTE_H

#include "report/model/model.h"

void note_overhead(struct model *model);

#endif
