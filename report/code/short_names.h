/* Shortens C++ names as far as keeps different functions apart. */
#ifndef REPORT_CODE_SHORT_NAMES_H
#define REPORT_CODE_SHORT_NAMES_H

#include "report/code/code.h"

/* One name for each mangled symbol, or NULL where the symbol is NULL or not C++. Two symbols get
 * one name only if they demangle alike. The caller frees the names and the array. */
char **shorten_names(const char *const *symbols, size_t count);

/* The same for each function, but NULL too where its name fits in a box as it is. */
char **shorten_function_names(const struct code *code);

#endif
