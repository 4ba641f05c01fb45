/* The quick number formatting must give printf's bytes, above all where rounding is close. */
#include "report/base/digits.h"

#include <inttypes.h>
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include <cmocka.h>

static void check_fixed(double value, int width, int decimals)
{
    char expected[DIGITS_MAX], actual[DIGITS_MAX + 1];

    snprintf(expected, sizeof expected, "%*.*f", width, decimals, value);
    *put_fixed(actual, value, width, decimals) = '\0';
    assert_string_equal(actual, expected);
}

static void halves_and_their_neighbours_round_as_printf_does(void **state)
{
    (void)state;
    for (int i = 0; i < 20000; i++) {
        double half = (i + 0.5) / 100;

        check_fixed(half, 7, 2);
        check_fixed(nextafter(half, 0), 7, 2);
        check_fixed(nextafter(half, INFINITY), 7, 2);
    }
}

static void values_of_every_size_print_as_printf_does(void **state)
{
    unsigned short seed[3] = {1, 2, 3};

    (void)state;
    check_fixed(0, 7, 2);
    check_fixed(-0.0, 7, 2);
    check_fixed(-1.5, 7, 1);
    check_fixed(1e300, 0, 9);
    for (int i = 0; i < 100000; i++)
        check_fixed(pow(10, 30 * erand48(seed) - 10), i % 23, 1 + i % 9);
}

static void counts_are_padded_on_either_side(void **state)
{
    char expected[DIGITS_MAX], actual[DIGITS_MAX + 1];

    (void)state;
    for (int width = -25; width <= 25; width++) {
        for (uint64_t power = 1, digits = 0; digits < 20; digits++, power *= 10) {
            const uint64_t counts[] = {power - 1, power, UINT64_MAX};

            for (size_t i = 0; i < 3; i++) {
                snprintf(expected, sizeof expected, "%*" PRIu64, width, counts[i]);
                *put_count(actual, counts[i], width) = '\0';
                assert_string_equal(actual, expected);
            }
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(halves_and_their_neighbours_round_as_printf_does),
        cmocka_unit_test(values_of_every_size_print_as_printf_does),
        cmocka_unit_test(counts_are_padded_on_either_side),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
