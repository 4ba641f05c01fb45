/* See service.h. Link it with service.map. */
#include "testsuite/programs/imports/service.h"

#include <stdarg.h>
#include <stdlib.h>

__attribute__((noinline)) int plain(int value)
{
    return value + 1;
}

__attribute__((noinline)) int shared_inside(int value)
{
    __asm__ volatile("");
    return value + 1;
}

int calls_inside(int times)
{
    int sum = 0;

    while (times-- > 0)
        sum = shared_inside(sum);
    return sum;
}

static int implementation(int value)
{
    return value + 1;
}

/* The loader may run it before the hook is bound. */
__attribute__((used, no_instrument_function)) static int (*choose(void))(int)
{
    return implementation;
}

int chosen(int value) __attribute__((ifunc("choose")));

int first_version(int value)
{
    return value + 1;
}
__asm__(".symver first_version, versioned@FIRST");

int second_version(int value)
{
    return value + 2;
}
__asm__(".symver second_version, versioned@@SECOND");

int leaves_by_jump(const char *text)
{
    return (int)strtol(text, NULL, 10);
}

int (*address_of_plain(void))(int)
{
    return plain;
}

const void *return_address(void)
{
    return __builtin_return_address(0);
}

double weigh(long a, long b, long c, long d, long e, long f, long g, long h, long i, double j,
             double k, double l, double m, double n, double o, double p, double q, double r)
{
    return (double)(a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + 7 * g + 8 * h + 9 * i) + 10 * j +
           11 * k + 12 * l + 13 * m + 14 * n + 15 * o + 16 * p + 17 * q + 18 * r;
}

double add_up(int count, ...)
{
    double sum = 0;
    va_list values;

    va_start(values, count);
    while (count-- > 0)
        sum += va_arg(values, double);
    va_end(values);
    return sum;
}

struct large make_large(long first)
{
    return (struct large){{first, [7] = first + 7}};
}
