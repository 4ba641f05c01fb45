/* Decimal formatting by integer arithmetic, with printf for the cases where that could differ. */
#include "report/base/digits.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* Below this, scaling a value errs by far less than TIE_MARGIN. */
#define EXACT_LIMIT 1e12
#define TIE_MARGIN 1e-3

static const double powers_of_ten[] = {1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9};

/* Columns are mostly blank and their numbers short, so a column is blanked with one store of a
 * fixed size, and its digits are then written from the right. */
#define BLANK_BYTES 16

static int digit_count(uint64_t number)
{
    int count = 1 + (number >= 10) + (number >= 100) + (number >= 1000) + (number >= 10000);

    for (; number >= 100000; number /= 10)
        count++;
    return count;
}

/* Writes the number's last `count` digits before `end`, and returns the rest of it. */
static uint64_t put_digits(char *end, uint64_t number, int count)
{
    for (; count > 0; count--, number /= 10)
        *--end = (char)('0' + number % 10);
    return number;
}

/* Returns the end of a blank column that has room for `length` bytes. */
static char *blank_column(char *at, int width, int length)
{
    if (width > BLANK_BYTES)
        put_spaces(at, (size_t)width);
    put_spaces(at, BLANK_BYTES);
    return at + (width > length ? width : length);
}

char *put_count(char *at, uint64_t count, int width)
{
    int digits = digit_count(count);
    char *end = blank_column(at, abs(width), digits);

    put_digits(width < 0 ? at + digits : end, count, digits);
    return end;
}

char *put_fixed(char *at, double value, int width, int decimals)
{
    double scaled = value * powers_of_ten[decimals];

    if (!signbit(scaled) && scaled < EXACT_LIMIT) {
        int64_t floor = (int64_t)scaled;
        double fraction = scaled - (double)floor;

        if (fabs(fraction - 0.5) > TIE_MARGIN) {
            uint64_t rounded = (uint64_t)floor + (fraction > 0.5);
            int digits = digit_count(rounded), whole = digits > decimals ? digits - decimals : 1;
            char *end = blank_column(at, width, whole + 1 + decimals);

            end[-decimals - 1] = '.';
            put_digits(end - decimals - 1, put_digits(end, rounded, decimals), whole);
            return end;
        }
    }
    int length = snprintf(at, DIGITS_MAX, "%*.*f", width, decimals, value);
    return at + (length < DIGITS_MAX ? length : DIGITS_MAX - 1);
}
