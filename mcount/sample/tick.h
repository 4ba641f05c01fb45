/* The kernel's tick as a clock: a POSIX CPU-time timer that signals a thread after each tick that
 * finds it running. It needs no privilege, sees time in the kernel, and dies at exec. But the tick
 * follows the wall clock, so a program can keep step with it. Call with the lock held. */
#ifndef MCOUNT_SAMPLE_TICK_H
#define MCOUNT_SAMPLE_TICK_H

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>

struct tick_timer {
    bool running;
    int id;
};

/* The ticks that have found a thread running, as time. */
struct ticks {
    uint64_t user_ns, kernel_ns;
};

uint64_t tick_ns(void);

/* Returns 0 or an errno. */
int tick_start(struct tick_timer *timer, pid_t tid, int signal);

void tick_stop(struct tick_timer *timer);

/* Whether one of these timers sent the signal. Needs no lock. */
bool tick_sent(const siginfo_t *info);

/* The calling thread's ticks since `last`, which is brought up to date. Needs no lock. */
struct ticks tick_count(struct ticks *last);

#endif
