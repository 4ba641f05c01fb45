/* A POSIX CPU-time timer for each thread: it needs no privilege, sees time in the kernel, and dies
 * at exec. It fires at most once a kernel tick, so faster rates add a perf event. */
#include "mcount/sample/clock.h"

#include "mcount/arch/port.h"
#include "mcount/base/lock.h"
#include "mcount/base/map.h"
#include "mcount/base/sys.h"
#include "mcount/base/warn.h"
#include "mcount/settings.h"

#include <linux/perf_event.h>
#include <sys/mman.h>

/* Short enough to have passed at every tick. */
#define EVERY_TICK_NS 1000

/* Its address marks our timers' signals. */
static const char sender;

static uint64_t tick_ns(void)
{
    static uint64_t known;
    struct timespec resolution = {0};

    if (!known && SYS(clock_getres, CLOCK_MONOTONIC_COARSE, &resolution) == 0)
        known = (uint64_t)resolution.tv_nsec;
    return known ? known : NS_PER_SECOND / 100; /* the longest that any kernel has */
}

static uint64_t requested_ns(void)
{
    return settings.hz ? NS_PER_SECOND / settings.hz : tick_ns();
}

uint64_t clock_period_ns(const struct sample_clock *clock)
{
    return clock->fast || requested_ns() > tick_ns() ? requested_ns() : tick_ns();
}

static struct timespec to_timespec(uint64_t ns)
{
    return (struct timespec){(time_t)(ns / NS_PER_SECOND), (long)(ns % NS_PER_SECOND)};
}

/* It first fires at a random tick of its period, or a short thread would never be sampled. */
static int start_timer(struct sample_clock *clock, pid_t tid)
{
    struct sigevent event = {.sigev_value.sival_ptr = (void *)&sender,
                             .sigev_signo = settings.signal,
                             .sigev_notify = SIGEV_THREAD_ID,
                             ._sigev_un._tid = tid};
    uint64_t period = requested_ns() > tick_ns() ? requested_ns() : EVERY_TICK_NS;
    uint64_t phase = hash_bytes(0, &tid, sizeof tid) % period;
    struct itimerspec times = {to_timespec(period), to_timespec(1 + phase - phase % tick_ns())};
    long result = SYS(timer_create, CLOCK_THREAD_CPUTIME_ID, &event, &clock->timer);

    clock->ticking = result == 0;
    return (int)-(result ? result : SYS(timer_settime, clock->timer, 0, &times, NULL));
}

/* Leaving out the kernel needs no privilege, and no system call is ever interrupted. */
static int start_fast(struct sample_clock *clock, pid_t tid)
{
    struct perf_event_attr event = {.type = PERF_TYPE_SOFTWARE,
                                    .size = PERF_ATTR_SIZE_VER0,
                                    .config = PERF_COUNT_SW_TASK_CLOCK,
                                    .sample_period = requested_ns(),
                                    .exclude_kernel = 1,
                                    .exclude_hv = 1};
    struct f_owner_ex owner = {F_OWNER_TID, tid};
    long fd = SYS(perf_event_open, &event, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);

    if (fd < 0)
        return (int)-fd;
    SYS(fcntl, fd, F_SETOWN_EX, &owner);
    SYS(fcntl, fd, F_SETSIG, settings.signal);
    SYS(fcntl, fd, F_SETFL, O_ASYNC);
    clock->fast = sys_map(NULL, 1, PROT_READ, MAP_SHARED, (int)fd, 0);
    SYS(close, fd);
    return clock->fast ? 0 : ENOMEM;
}

static void complain(const char *subject, int error, const char *consequence)
{
    if (!error)
        return;
    lock_acquire();
    warn_failure(subject, error, consequence);
    lock_release();
}

void clock_start(struct sample_clock *clock)
{
    pid_t tid = (pid_t)SYS(gettid);

    complain("timer_create", start_timer(clock, tid), "some time goes unsampled");
    if (requested_ns() < tick_ns())
        complain("GMONX_HZ needs perf_event_open", start_fast(clock, tid),
                 "sampling once a kernel tick");
}

void clock_stop(struct sample_clock *clock)
{
    if (clock->ticking)
        SYS(timer_delete, clock->timer);
    if (clock->fast)
        SYS(munmap, clock->fast, 1);
    clock->ticking = false;
    clock->fast = NULL;
}

bool clock_sent(const siginfo_t *info)
{
    if (info->si_code == SI_TIMER)
        return info->si_value.sival_ptr == &sender;
    return info->si_code == POLL_IN && requested_ns() < tick_ns();
}

uint64_t clock_weigh(struct sample_clock *clock, const siginfo_t *info, const ucontext_t *context,
                     uint64_t now_ns)
{
    uint64_t weight = now_ns - smaller(clock->charged_ns, now_ns);

    /* The fast clock takes its own period. What it leaves was spent in the kernel, and waits for
     * a tick that finds the thread there. */
    if (info->si_code != SI_TIMER) {
        clock->last_fast_ns = now_ns;
        weight = smaller(weight, requested_ns());
    } else if (clock->last_fast_ns && now_ns - clock->last_fast_ns < requested_ns() * 5 / 4 &&
               !cpu_after_syscall(context) && weight < 4 * tick_ns()) {
        weight = 0;
    }
    clock->charged_ns += weight;
    return weight;
}
