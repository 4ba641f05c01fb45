/* One case for each class of x86-64 argument register, and for each odd way in which compilers
 * call the hook. A case is uncounted, and calls one counted function that checks what it gets. */
#include <immintrin.h>
#include <stdarg.h>

#include "testsuite/programs/workload.h"

#define CASE(name) UNCOUNTED void case_##name(void)

COUNTED void integers(long a, long b, long c, long d, long e, long f, long on_stack)
{
    CHECK(a == -1 && b == -2 && c == -3 && d == -4 && e == -5 && f == -6 && on_stack == -7);
}

CASE(integers)
{
    integers(-1, -2, -3, -4, -5, -6, -7);
}

COUNTED void doubles(double a, double b, double c, double d, double e, double f, double g, double h,
                     long double extended)
{
    CHECK(a == 1 && b == 2 && c == 3 && d == 4 && e == 5 && f == 6 && g == 7 && h == 8);
    CHECK(extended == 9);
}

CASE(doubles)
{
    doubles(1, 2, 3, 4, 5, 6, 7, 8, 9);
}

COUNTED void variadic(int count, ...)
{
    va_list values;
    va_start(values, count);
    for (int i = 1; i <= count; i++)
        CHECK(va_arg(values, double) == i);
    va_end(values);
}

CASE(variadic)
{
    variadic(8, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0);
}

#define VECTOR_CASE(name, type, feature)                                                           \
    __attribute__((target(feature))) COUNTED void name(type a, type b, type c, type d, type e,     \
                                                       type f, type g, type h)                     \
    {                                                                                              \
        type all[] = {a, b, c, d, e, f, g, h};                                                     \
        for (int i = 0; i < 8; i++)                                                                \
            for (size_t lane = 0; lane < sizeof(type) / sizeof(double); lane++)                    \
                CHECK(all[i][lane] == i + 1);                                                      \
    }                                                                                              \
    __attribute__((target(feature))) CASE(name)                                                    \
    {                                                                                              \
        type zero = {0};                                                                           \
        name(zero + 1, zero + 2, zero + 3, zero + 4, zero + 5, zero + 6, zero + 7, zero + 8);      \
    }

VECTOR_CASE(xmm, __m128d, "sse2")
VECTOR_CASE(ymm, __m256d, "avx")
VECTOR_CASE(zmm, __m512d, "avx512f")

__attribute__((ms_abi)) COUNTED void microsoft(void)
{
    __asm__ volatile("");
}

/* Such a function keeps xmm6 to xmm15 for its caller. */
CASE(microsoft)
{
    register double low __asm__("xmm8") = 8, middle __asm__("xmm11") = 11;
    register double high __asm__("xmm15") = 15;
    __asm__ volatile("" : "+x"(low), "+x"(middle), "+x"(high));
    microsoft();
    __asm__ volatile("" : "+x"(low), "+x"(middle), "+x"(high));
    CHECK(low == 8 && middle == 11 && high == 15);
}

/* A leaf that pushes one register calls the hook with the stack 8 bytes off. */
COUNTED double misaligned(double value)
{
    __asm__ volatile("" ::: "rbx");
    return value;
}

CASE(misaligned)
{
    CHECK(misaligned(1.5) == 1.5);
}

/* With an over-aligned local and a variable-length array, gcc reaches arguments through r10. */
COUNTED long realigned(long size, long b, long c, long d, long e, long f, long on_stack)
{
    _Alignas(64) char aligned[64];
    char variable[size];
    __asm__ volatile("" : : "r"(aligned), "r"(variable) : "memory");
    return b + c + d + e + f + on_stack;
}

CASE(realigned)
{
    CHECK(realigned(10, 1, 2, 3, 4, 5, 6000) == 6015);
}

#ifndef __clang__
/* The static chain travels in r10, which -mfentry pushes before it calls the hook. */
CASE(nested)
{
    volatile long outer = 42;
    COUNTED long nested(void)
    {
        return outer;
    }
    CHECK(nested() == 42);
}
#endif

COUNTED int error_number(void)
{
    return *(volatile int *)&errno;
}

CASE(error_number)
{
    errno = EDOM;
    CHECK(error_number() == EDOM);
}
