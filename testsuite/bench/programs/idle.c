/* Usage: idle THREADS SECONDS. That many threads wait while the first one sleeps. Prints the CPU
 * time that the process uses meanwhile, as a percentage of one core. */
#include "testsuite/programs/workload.h"

static void *wait_for_ever(void *unused)
{
    pause();
    return unused;
}

int main(int argc, char **argv)
{
    CHECK(argc == 3);
    REPEAT (atol(argv[1]))
        start_thread(wait_for_ever, NULL);

    double cpu = seconds_on(CLOCK_PROCESS_CPUTIME_ID), wall = seconds_on(CLOCK_MONOTONIC);
    sleep((unsigned)atol(argv[2]));
    printf("%f\n", 100 * (seconds_on(CLOCK_PROCESS_CPUTIME_ID) - cpu) /
                       (seconds_on(CLOCK_MONOTONIC) - wall));
    return 0;
}
