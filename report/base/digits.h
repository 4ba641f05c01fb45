/* Formats the columns of a table as printf would, at a tenth of its cost: a large call graph has
 * millions of them. Each function writes at `at`, adds no NUL, and returns where it stopped. */
#ifndef REPORT_BASE_DIGITS_H
#define REPORT_BASE_DIGITS_H

#include <stdint.h>
#include <string.h>

/* The room to leave for a number, unless its width asks for more: bytes past its end may be
 * overwritten too. */
#define DIGITS_MAX 64

/* "%*lu": a negative width pads on the right. */
char *put_count(char *at, uint64_t count, int width);

/* "%*.*f", with 1 to 9 decimals. */
char *put_fixed(char *at, double value, int width, int decimals);

static inline char *put_spaces(char *at, size_t count)
{
    return (char *)memset(at, ' ', count) + count;
}

static inline char *put_text(char *at, const char *text)
{
    return mempcpy(at, text, strlen(text));
}

#endif
