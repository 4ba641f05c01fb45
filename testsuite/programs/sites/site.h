/* x86-64: calls that are watched as they are redirected. */
#ifndef TESTSUITE_SITE_H
#define TESTSUITE_SITE_H

#include "testsuite/programs/workload.h"

#include <stdint.h>
#include <sys/mman.h>

#define LINE 64

/* A function whose one call lies in its first cache line. It does not call the hook itself. */
#define CALLER(name, call)                                                                         \
    COUNTED UNCOUNTED __attribute__((aligned(LINE))) void name(void)                               \
    {                                                                                              \
        call;                                                                                      \
    }

/* What hot_library.c has. */
void library_leaf(void);
void calls_own_leaf(void);
void calls_host_leaf(void);
void host_leaf(void);

/* Calls the function until its code changes, or that many seconds have been spent. */
HELPER int changes_within(double seconds, void (*caller)(void), long *calls)
{
    char before[LINE];

    memcpy(before, (const void *)caller, LINE);
    FOR_CPU_SECONDS (seconds) {
        REPEAT (1000)
            caller();
        *calls += 1000;
        __asm__ volatile("" : : : "memory");
        if (memcmp(before, (const void *)caller, LINE) != 0)
            return 1;
    }
    return 0;
}

/* Returns the number of calls. */
HELPER long heat(void (*caller)(void))
{
    long calls = 0;

    CHECK(changes_within(10, caller, &calls));
    return calls;
}

HELPER void protect_code(void (*function)(void), int protection)
{
    CHECK(mprotect((void *)((uintptr_t)function & -4096), 1, PROT_READ | PROT_EXEC | protection) ==
          0);
}

HELPER char replace_first_byte(void (*function)(void), char byte)
{
    char old = *(volatile char *)function;

    protect_code(function, PROT_WRITE);
    *(volatile char *)function = byte;
    protect_code(function, 0);
    return old;
}

#endif
