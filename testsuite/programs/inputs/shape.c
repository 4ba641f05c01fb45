/* A library with an exported function, a static one and one that takes time. */
#include <time.h>

#ifndef VERSION
#define VERSION 0
#endif

static int square(int side)
{
    return side * side + VERSION;
}

int area(int side)
{
    return square(side);
}

void burn(long milliseconds)
{
    clock_t end = clock() + milliseconds * (CLOCKS_PER_SEC / 1000);

    /* On a busy machine, a thread that reads its clock often is seldom sampled. */
    for (clock_t left; (left = end - clock()) > 0;)
        for (volatile int i = 0; i < 200000 + 200 * left; i++)
            continue;
}
