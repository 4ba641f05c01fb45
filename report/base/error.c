/* Collects formatted diagnostics. */
#include "report/base/error.h"

#include "report/base/array.h"

#include <stdarg.h>
#include <stdio.h>

char *format_message(const char *format, va_list arguments)
{
    char *message;

    if (vasprintf(&message, format, arguments) < 0)
        xmalloc_failed(strlen(format));
    return message;
}

bool fail(struct diagnostics *diagnostics, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    if (!diagnostics->error)
        diagnostics->error = format_message(format, arguments);
    va_end(arguments);
    return false;
}

void warning(struct diagnostics *diagnostics, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    *ARRAY_PUSH(diagnostics->warnings, diagnostics->warning_count, diagnostics->warning_capacity) =
        format_message(format, arguments);
    va_end(arguments);
}

void diagnostics_free(struct diagnostics *diagnostics)
{
    for (size_t i = 0; i < diagnostics->warning_count; i++)
        free(diagnostics->warnings[i]);
    free(diagnostics->warnings);
    free(diagnostics->error);
    *diagnostics = (struct diagnostics){0};
}
