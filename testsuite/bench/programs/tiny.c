/* Usage: tiny [SIZE [THREADS]]. The threads share a fixed number of calls to a tiny function. */
#include <pthread.h>

#include "testsuite/bench/programs/job.h"

enum {
    CALLS_PER_SIZE = 1600000,
    MOST_THREADS = 64
};

__attribute__((noinline)) static unsigned long step(unsigned long value)
{
    __asm__ volatile("" : "+r"(value));
    return value + 1;
}

static void *loop(void *calls)
{
    for (unsigned long done = 0, wanted = *(long *)calls; done < wanted;)
        done = step(done);
    return NULL;
}

int main(int argc, char **argv)
{
    int count = argc > 2 ? atoi(argv[2]) : 1;
    if (count < 1 || count > MOST_THREADS)
        errx(2, "from 1 to %d threads", MOST_THREADS);
    long calls = job_size(argc, argv) * CALLS_PER_SIZE / count;
    pthread_t threads[MOST_THREADS];
    for (int i = 0; i < count; i++)
        if (pthread_create(&threads[i], NULL, loop, &calls) != 0)
            errx(1, "cannot start a thread");
    for (int i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
    job_finish("step", calls * count);
}
