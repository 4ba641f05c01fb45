/* Spends a given CPU time in the calling function, however busy the machine is. */
#ifndef BURN_H
#define BURN_H

#include <time.h>

#define INLINE static inline __attribute__((always_inline))

INLINE double thread_seconds(void)
{
    struct timespec now;

    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

INLINE void spin(long turns)
{
    for (volatile long turn = 0; turn < turns; turn++) /* the hot line */
        ;
}

/* Each spin takes a part of what is left: on a busy machine, a thread that reads its clock often
 * is seldom sampled. */
INLINE void burn(double seconds)
{
    for (double end = thread_seconds() + seconds, left; (left = end - thread_seconds()) > 0;)
        spin(500000 + (long)(2e8 * left));
}

#endif
