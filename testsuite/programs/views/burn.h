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

INLINE void spin(void)
{
    for (volatile int turn = 0; turn < 500000; turn++) /* the hot line */
        ;
}

INLINE void burn(double seconds)
{
    for (double end = thread_seconds() + seconds; thread_seconds() < end;)
        spin();
}

#endif
