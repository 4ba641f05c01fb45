/* Other tools' formats. As with every writer, the caller checks `out` for write errors. */
#ifndef REPORT_EXPORT_EXPORT_H
#define REPORT_EXPORT_EXPORT_H

#include "report/model/model.h"

#include <stdio.h>

bool export_folded(FILE *out, const struct model *model, struct diagnostics *diagnostics);
bool export_callgrind(FILE *out, const struct model *model, struct diagnostics *diagnostics);
bool export_dot(FILE *out, const struct model *model, struct diagnostics *diagnostics);

/* Binary: not for a terminal. */
bool export_pprof(FILE *out, const struct model *model, struct diagnostics *diagnostics);

#endif
