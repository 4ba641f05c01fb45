/* Turns one thread's clock signals into samples. Call from that thread, inside a guard. */
#ifndef MCOUNT_SAMPLE_SAMPLER_H
#define MCOUNT_SAMPLE_SAMPLER_H

#include "mcount/sample/budget.h"
#include "mcount/sample/ledger.h"
#include "mcount/sample/weight.h"

struct sampler {
    struct sample_clock clock;
    struct rhythm rhythm;
    struct scale scale;
    struct budget budget;
    struct account account;
    uint32_t latest_node; /* of its last sample */
    uint64_t own_ns;      /* spent in sampler_take, and not yet recorded */
};

/* With the lock held. `found_running` leaves out the time that the thread has used so far. */
void sampler_start(struct sampler *sampler, pid_t tid, int signal, bool found_running);

/* Without the lock, and with the recording open. */
void sampler_take(struct sampler *sampler, const siginfo_t *info, const ucontext_t *context);

/* With the lock held, for a signal that comes before the recording is open. */
void sampler_pass(struct sampler *sampler, const siginfo_t *info);

/* When the thread ends, or a profile is about to be written: books its time so far. With the
 * lock held and the recording open. */
void sampler_settle(struct sampler *sampler, bool thread_ends);

/* Leaves the time used so far out of every later sample. */
void sampler_skip(struct sampler *sampler);

#endif
