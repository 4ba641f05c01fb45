/* The clocks that interrupt one thread as it uses the CPU, and what each interruption weighs.
 * Call inside a guard. */
#ifndef MCOUNT_SAMPLE_CLOCK_H
#define MCOUNT_SAMPLE_CLOCK_H

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>

struct sample_clock {
    bool ticking;
    int timer;
    void *fast; /* the mapping that keeps a perf event alive, for rates above the tick */
    uint64_t last_fast_ns;
    uint64_t charged_ns; /* the thread's CPU time up to here is accounted for */
};

/* Starts the calling thread's clocks, without the lock held. */
void clock_start(struct sample_clock *clock);

void clock_stop(struct sample_clock *clock);

/* The usual CPU time between two samples. */
uint64_t clock_period_ns(const struct sample_clock *clock);

/* Whether one of our clocks sent the signal. */
bool clock_sent(const siginfo_t *info);

/* The CPU time that this signal stands for, which is then accounted for; 0 to ignore it. */
uint64_t clock_weigh(struct sample_clock *clock, const siginfo_t *info, const ucontext_t *context,
                     uint64_t now_ns);

#endif
