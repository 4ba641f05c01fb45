/* Spends a good part of its time in the PLT stub of a function that does nothing. */
#include "testsuite/programs/workload.h"

#ifdef LIBRARY
LEAF(nothing)
#else
void nothing(void);

static COUNTED void caller(void)
{
    FOR_CPU_SECONDS (0.6)
        for (int i = 0; i < 100000; i++)
            nothing();
}

int main(void)
{
    caller();
    return 0;
}
#endif
