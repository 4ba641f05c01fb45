/* What each signal of a thread's clocks weighs. A signal stands for the time that its clock saw,
 * and never for more than the thread has used; time that no clock saw is given to nothing.
 * Call from that thread, with the lock held. */
#ifndef MCOUNT_SAMPLE_WEIGHT_H
#define MCOUNT_SAMPLE_WEIGHT_H

#include "mcount/sample/clock.h"

/* By measure. */
#define CPU_MEASURES (GMONFMT_KERNEL + 1)

struct weights {
    uint64_t ns[CPU_MEASURES];
};

struct scale {
    uint64_t charged_ns;      /* the thread's CPU time up to here is weighed, or given up */
    uint64_t own_ns;          /* the sampler's, since the perf clock's last signal */
    uint64_t kernel_at_ns[2]; /* when ticks last found it in the kernel, the latest first */
    bool has_weighed;
    struct ticks ticks;     /* the totals at the timer's last signal */
    struct weights carried; /* seen by signals that took no sample */
    struct weights due;     /* how much must be carried before the next does */
};

/* What a sample taken now stands for; zeros if none is due. If it may not be taken, the time is
 * carried to the next. Call before clock_tend. `facts` gets what the clocks may have got wrong. */
struct weights weight_of(struct scale *scale, const struct sample_clock *clock,
                         const struct rhythm *rhythm, const struct beat *beat, bool may_sample,
                         struct gmonfmt_facts *facts);

/* Sets apart time that the sampler itself has used, `within` a period of the perf clock or not. */
void weight_deduct(struct scale *scale, uint64_t own_ns, bool within);

/* Accounts for the time since the last signal, when the thread or the profile ends. */
void weight_settle(struct scale *scale, const struct sample_clock *clock, const struct beat *beat,
                   bool thread_ends, struct gmonfmt_facts *facts);

#endif
