/* Errors and warnings are values: code that meets one describes it, and main prints it. */
#ifndef REPORT_BASE_ERROR_H
#define REPORT_BASE_ERROR_H

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>

/* Starts zeroed. Messages name the file and the cause, and end without a newline. */
struct diagnostics {
    char *error; /* the first failure, or NULL */
    char **warnings;
    size_t warning_count, warning_capacity;
};

/* For use in place of libiberty's xvasprintf, which does not know %zu, and loses its place among
 * the arguments. The caller frees the result. */
char *format_message(const char *format, va_list arguments) __attribute__((format(printf, 1, 0)));

/* Records the failure and returns false, so that a caller can `return fail(...)`. */
bool fail(struct diagnostics *diagnostics, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

void warning(struct diagnostics *diagnostics, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

void diagnostics_free(struct diagnostics *diagnostics);

#endif
