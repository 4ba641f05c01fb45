/* Makes users' text (symbols, paths, thread names) safe to print. */
#ifndef REPORT_BASE_ESCAPE_H
#define REPORT_BASE_ESCAPE_H

#include <stdio.h>

/* A copy, to be freed, that is valid UTF-8 and holds no control character: each offending byte
 * is written as \xNN. Formats add their own quoting on top. */
char *escape_text(const char *text);

/* Prints what escape_text would return. */
void print_escaped(FILE *out, const char *text);

/* Prints a JSON string, or null for NULL. Control characters survive as JSON escapes; a byte that
 * is not UTF-8 becomes the four characters \xNN. */
void print_json_string(FILE *out, const char *text);

#endif
