/* What the user may have meant by a symspec that matches nothing. */
#ifndef REPORT_CODE_SUGGESTIONS_H
#define REPORT_CODE_SUGGESTIONS_H

#include "report/code/code.h"

/* "; did you mean 'solve'?", or an empty text if nothing is near. To be freed. */
char *suggest_specs(const struct code *code, const char *text);

#endif
