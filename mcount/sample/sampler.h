/* Turns one thread's clock signals into samples. Call from that thread, inside a guard. */
#ifndef MCOUNT_SAMPLE_SAMPLER_H
#define MCOUNT_SAMPLE_SAMPLER_H

#include "mcount/sample/clock.h"
#include "mcount/sample/ledger.h"
#include "mcount/unwind/walk.h"

struct sampler {
    struct sample_clock clock;
    struct account account;
    uintptr_t routine;  /* where the thread began; 0 if it was found running */
    bool first_to_come; /* its next sample also stands for threads like it */
    uint64_t own_ns;    /* spent in sampler_take, and not yet recorded */
};

/* Without the lock. */
void sampler_start(struct sampler *sampler, uintptr_t routine);

/* Without the lock, and with the recording open. */
void sampler_take(struct sampler *sampler, const siginfo_t *info, const ucontext_t *context);

/* When the thread ends, or a profile is about to be written: books its time so far. With the
 * lock held and the recording open. */
void sampler_settle(struct sampler *sampler, bool ending);

/* Leaves the time used so far out of every later sample. */
void sampler_skip(struct sampler *sampler);

/* In a forked child. */
void sampler_forget(void);

#endif
