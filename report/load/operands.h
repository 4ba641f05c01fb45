/* Which of the command line's operands is the executable, and which files the others stand for. */
#ifndef REPORT_LOAD_OPERANDS_H
#define REPORT_LOAD_OPERANDS_H

#include "report/load/executable.h"
#include "report/load/input.h"

/* Fills `executable` and `inputs`, which start zeroed and are freed by the caller in any case.
 * With `profiles_only`, no operand may be an executable. */
bool operands_sort(char *const *operands, size_t count, bool profiles_only,
                   struct executable *executable, struct input_list *inputs,
                   struct diagnostics *diagnostics);

#endif
