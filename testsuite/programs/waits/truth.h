/* For programs that measure their own waits: the time by the wall clock less their CPU time. */
#ifndef TESTSUITE_WAITS_TRUTH_H
#define TESTSUITE_WAITS_TRUTH_H

#include <sys/prctl.h>

#include "testsuite/programs/scenarios.h"

HELPER double wall_seconds(void)
{
    return seconds_on(CLOCK_MONOTONIC);
}

HELPER double waited_seconds(void)
{
    return wall_seconds() - thread_seconds();
}

#define ADD_WAIT(sum, call)                                                                        \
    do {                                                                                           \
        (sum) -= waited_seconds();                                                                 \
        call;                                                                                      \
        (sum) += waited_seconds();                                                                 \
    } while (0)

/* Prints the function's name, and how long the call of it waited. */
#define MEASURE(function, ...)                                                                     \
    do {                                                                                           \
        double seconds = 0;                                                                        \
        ADD_WAIT(seconds, function(__VA_ARGS__));                                                  \
        printf("%s %f\n", #function, seconds);                                                     \
    } while (0)

/* Fails if the sleep is cut short. */
HELPER void nap(double seconds)
{
    struct timespec length = {(time_t)seconds, (long)(seconds * 1e9) % 1000000000};
    CHECK(nanosleep(&length, NULL) == 0);
}

HELPER void name_thread(const char *name)
{
    CHECK(prctl(PR_SET_NAME, name) == 0);
}

#endif
