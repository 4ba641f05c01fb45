/* Spends known amounts of CPU time in different places. */
#include <fcntl.h>
#include <signal.h>
#include <threads.h>

#include "testsuite/programs/scenarios.h"

static BURNER(work);
static BURNER(thread_work);
static LEAF(leaf);

static COUNTED void *worker(void *unused)
{
    thread_work(0.1);
    return unused;
}

static COUNTED void in_libc(double seconds)
{
    static char text[1 << 16];
    memset(text, 'x', sizeof text - 1);
    FOR_CPU_SECONDS (seconds)
        REPEAT (10)
            CHECK(strverscmp(text, text + 1) > 0);
}

static COUNTED void in_kernel(double seconds)
{
    static char buffer[1 << 20];
    int zeros = open("/dev/zero", O_RDONLY);
    FOR_CPU_SECONDS (seconds)
        CHECK(read(zeros, buffer, sizeof buffer) > 0);
}

/* Prints the user and system time that the kernel has charged. */
SCENARIO(everywhere)
{
    work(0.3);
    run_threads(4, worker, NULL);
    in_libc(0.3);
    in_kernel(0.2);
    printf("%f\n", seconds_on(CLOCK_PROCESS_CPUTIME_ID));
}

SCENARIO(in_vdso)
{
    struct timespec now;
    FOR_CPU_SECONDS (0.2)
        REPEAT (10000)
            clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
}

SCENARIO(in_the_hook)
{
    FOR_CPU_SECONDS (0.3)
        REPEAT (100000)
            leaf();
}

SCENARIO(asleep)
{
    work(0.1);
    usleep(200000);
}

SCENARIO(steady)
{
    work(atof(arguments[0]));
}

static UNCOUNTED COUNTED int c11_worker(void *unused)
{
    burn(0.1);
    return unused ? 0 : -7;
}

SCENARIO(c11_threads)
{
    thrd_t threads[4];
    for (int i = 0; i < 4; i++)
        CHECK(thrd_create(&threads[i], c11_worker, NULL) == thrd_success);
    for (int i = 0; i < 4; i++) {
        int result;
        CHECK(thrd_join(threads[i], &result) == thrd_success && result == -7);
    }
}

static COUNTED void *blocking_worker(void *unused)
{
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, NULL);
    return worker(unused);
}

SCENARIO(blocked_signals)
{
    run_threads(2, blocking_worker, NULL);
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, NULL);
    run_threads(2, worker, NULL);
    work(0.2);
}

static void on_notice(union sigval done)
{
    thread_work(0.3);
    pthread_barrier_wait(done.sival_ptr);
}

/* libc starts this thread itself, past any wrapper and with every signal blocked. */
SCENARIO(thread_of_libc)
{
    static pthread_barrier_t done;
    pthread_barrier_init(&done, NULL, 2);
    struct sigevent event = {.sigev_notify = SIGEV_THREAD, .sigev_value.sival_ptr = &done};
    event.sigev_notify_function = on_notice;
    timer_t timer;
    CHECK(timer_create(CLOCK_MONOTONIC, &event, &timer) == 0);
    timer_settime(timer, 0, &(struct itimerspec){.it_value.tv_nsec = 1}, NULL);
    pthread_barrier_wait(&done);
}

static COUNTED void *brief_worker(void *unused)
{
    thread_work(0.001);
    return unused;
}

SCENARIO(brief_threads)
{
    REPEAT (600)
        run_threads(1, brief_worker, NULL);
}
