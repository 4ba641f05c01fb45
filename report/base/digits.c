/* Decimal formatting by integer arithmetic, with printf for the cases where that could differ. */
#include "report/base/digits.h"

#include <math.h>
#include <stdio.h>

/* Below this, scaling a value errs by far less than TIE_MARGIN. */
#define EXACT_LIMIT 1e12
#define TIE_MARGIN 1e-3

static const uint64_t powers_of_ten[] = {1,      10,      100,      1000,      10000,
                                         100000, 1000000, 10000000, 100000000, 1000000000};

static int digit_count(uint64_t number)
{
    int count = 1;

    while (number >= 10) {
        number /= 10;
        count++;
    }
    return count;
}

/* Writes the last `count` digits of the number. */
static char *put_digits(char *at, uint64_t number, int count)
{
    for (int i = count - 1; i >= 0; i--, number /= 10)
        at[i] = (char)('0' + number % 10);
    return at + count;
}

static char *pad(char *at, int count)
{
    return count > 0 ? put_spaces(at, (size_t)count) : at;
}

char *put_count(char *at, uint64_t count, int width)
{
    int digits = digit_count(count);

    return pad(put_digits(pad(at, width - digits), count, digits), -width - digits);
}

char *put_fixed(char *at, double value, int width, int decimals)
{
    uint64_t unit = powers_of_ten[decimals];
    double scaled = value * (double)unit;

    if (!signbit(scaled) && scaled < EXACT_LIMIT) {
        int64_t floor = (int64_t)scaled;
        double fraction = scaled - (double)floor;

        if (fabs(fraction - 0.5) > TIE_MARGIN) {
            uint64_t rounded = (uint64_t)floor + (fraction > 0.5);

            at = put_count(at, rounded / unit, width > decimals ? width - decimals - 1 : 0);
            *at++ = '.';
            return put_digits(at, rounded, decimals);
        }
    }
    int length = snprintf(at, DIGITS_MAX, "%*.*f", width, decimals, value);
    return at + (length < DIGITS_MAX ? length : DIGITS_MAX - 1);
}
