/* An image whose first call of the hook comes from a function that needs r10 afterwards, in a
 * constructor: before whoever loaded the image could bind its stubs. */
#include "testsuite/programs/workload.h"

#ifndef ROOM
#define ROOM 64
#endif
#ifndef ABI
#define ABI sysv_abi
#endif

static COUNTED __attribute__((ABI)) long realigned(long size, long b, long c, long d, long e,
                                                   long f, long on_stack)
{
    _Alignas(64) char aligned[ROOM];
    char variable[size];
    __asm__ volatile("" : : "r"(aligned), "r"(variable) : "memory");
#ifdef MANY_REGISTERS
    __asm__ volatile("" ::: "rbx", "r12", "r13", "r14", "r15");
#endif
    return b + c + d + e + f + on_stack;
}

static UNCOUNTED __attribute__((constructor)) void first_call(void)
{
    REPEAT (2)
        CHECK(realigned(10, 1, 2, 3, 4, 5, 700) == 715);
}
