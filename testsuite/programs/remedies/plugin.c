/* A library or plugin with one function that works, below one that calls it. */
#include "testsuite/programs/workload.h"

static COUNTED void inner(double seconds)
{
    burn(seconds);
}

void entry(double seconds)
{
    inner(seconds);
    __asm__ volatile("");
}
