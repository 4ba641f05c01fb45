/* The report as one web page that needs no network or server. */
#ifndef REPORT_HTML_HTML_H
#define REPORT_HTML_HTML_H

#include "report/model/model.h"

#include <stdio.h>

bool html_write(FILE *out, const struct model *model, struct diagnostics *diagnostics);

#endif
