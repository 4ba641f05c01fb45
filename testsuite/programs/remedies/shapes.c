/* Calls that an optimiser hides, or that cost more to count than to make. */
#include "testsuite/programs/workload.h"

#ifndef TINY
#define TINY __attribute__((noinline))
#endif

static volatile long sink, divisor = 3;

static void inlined(void)
{
    sink = (sink + 1000) / divisor / divisor / divisor; /* the hot line */
}

static TINY void tiny(void)
{
    sink = 1;
}

COUNTED void last(void)
{
    sink = 2;
}

COUNTED void middle(void)
{
    last();
}

COUNTED void calls_tiny(void)
{
    FOR_CPU_SECONDS (0.25)
        for (int i = 0; i < 100000; i++)
            tiny();
}

int main(int argc, char **argv)
{
    (void)argv;
    middle();
    if (argc > 1) {
        calls_tiny();
        return 0;
    }
    REPEAT (5000000)
        inlined();
    return 0;
}
