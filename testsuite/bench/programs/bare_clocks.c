/* Preloaded, it has the perf clock and the tick signal the main thread as often as the runtime
 * does, and does nothing with the signals: the machine's part of the sampler's cost. */
#include <err.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <signal.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

/* The runtime's mean, moved off a tick of 4 ms. */
#define PERIOD_NS 4100000

static void ignore(int signal)
{
    (void)signal;
}

static void start_perf_clock(void)
{
    struct perf_event_attr event = {.type = PERF_TYPE_SOFTWARE,
                                    .size = sizeof event,
                                    .config = PERF_COUNT_SW_TASK_CLOCK,
                                    .sample_period = PERIOD_NS,
                                    .exclude_kernel = 1};
    struct f_owner_ex owner = {F_OWNER_TID, getpid()};
    int fd = (int)syscall(SYS_perf_event_open, &event, 0, -1, -1, 0);

    if (fd < 0 || fcntl(fd, F_SETOWN_EX, &owner) || fcntl(fd, F_SETSIG, SIGURG) ||
        fcntl(fd, F_SETFL, O_ASYNC))
        warn("the perf clock"); /* the runtime then has only the tick, too */
}

static void start_tick(void)
{
    struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGURG};
    struct itimerspec every_tick = {{0, 1000}, {0, 1000}};
    timer_t timer;

    if (timer_create(CLOCK_THREAD_CPUTIME_ID, &event, &timer) ||
        timer_settime(timer, 0, &every_tick, NULL))
        err(1, "the tick");
}

__attribute__((constructor)) static void start(void)
{
    sigaction(SIGURG, &(struct sigaction){.sa_handler = ignore, .sa_flags = SA_RESTART}, NULL);
    start_perf_clock();
    start_tick();
}
