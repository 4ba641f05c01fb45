/* Known times and calls in an executable, a library and a named thread.
 * With an argument, `planted` takes 20% longer and `tiny` is called 500 more times. */
#include "burn.h"

#include <pthread.h>
#include <sys/prctl.h>

#define NOINLINE __attribute__((noinline))

void solve(double seconds);

NOINLINE void tiny(void)
{
    __asm__ volatile("");
}

NOINLINE void planted(double seconds)
{
    burn(seconds); /* the hot call */
}

NOINLINE void *worker(void *unused)
{
    prctl(PR_SET_NAME, "helper");
    solve(0.2);
    return unused;
}

int main(int argc, char **argv)
{
    pthread_t thread;

    (void)argv;
    for (int i = 0; i < (argc > 1 ? 1500 : 1000); i++)
        tiny();
    planted(argc > 1 ? 0.72 : 0.6);
    solve(0.1);
    return pthread_create(&thread, NULL, worker, NULL) || pthread_join(thread, NULL);
}
