/* A sample weighs the CPU time since the one before, so weights add up to the time used whatever
 * the rate, and the sampler's own time is kept apart from the program's. */
#include "mcount/sample/sampler.h"

#include "mcount/arch/port.h"
#include "mcount/base/lock.h"
#include "mcount/gate.h"
#include "mcount/image/segments.h"
#include "mcount/sample/samples.h"
#include "mcount/sample/tree.h"
#include "mcount/settings.h"
#include "mcount/store/recording.h"

#include <string.h>

#define ROUTINES 61
#define MOST_OWED_NS (32 * NS_PER_SECOND / 1000)

/* For the threads of each start routine: their time after their last samples, less what their
 * first samples were given for it. */
static int64_t owed_by_routine[ROUTINES];

/* What first samples would have weighed, had the process used that much by then. */
static uint64_t withheld_ns;

static int64_t *owed(const struct sampler *sampler)
{
    return &owed_by_routine[sampler->routine % ROUTINES];
}

void sampler_start(struct sampler *sampler, uintptr_t routine)
{
    sampler->clock = (struct sample_clock){0};
    sampler->account = (struct account){0};
    sampler->routine = routine;
    sampler->first_to_come = SYS(gettid) != SYS(getpid);
    sampler->own_ns = 0;
    if (!routine)
        sampler_skip(sampler);
    clock_start(&sampler->clock);
}

/* A thread shorter than a period is usually never sampled, so one that is stands for the others:
 * a first sample weighs a whole period, or more if that has proved too little, but never more
 * than the process has really used. */
static uint64_t weigh_first(struct sampler *sampler, uint64_t ns)
{
    uint64_t period = clock_period_ns(&sampler->clock);
    uint64_t wanted = larger(ns, period) + withheld_ns;

    if (*owed(sampler) > 0)
        wanted = larger(wanted, ns + smaller((uint64_t)*owed(sampler), MOST_OWED_NS + 4 * period));

    uint64_t weight = larger(ns, smaller(wanted, recording_unsampled_ns()));

    withheld_ns = smaller(wanted - weight, MOST_OWED_NS);
    *owed(sampler) -= (int64_t)(weight - ns);
    sampler->first_to_come = false;
    return weight;
}

static void record(struct sampler *sampler, uint32_t node, uint64_t ns, uint64_t hits)
{
    struct gmonfmt_thread *thread = sampler->account.record;

    if (thread && samples_add(sampler->account.number, node, ns, hits)) {
        thread->sampled_ns += ns;
        thread->hits += hits;
        recording_add_sampled(ns);
    } else if (hits) {
        recording_lose(LOST_SAMPLE);
    }
}

void sampler_take(struct sampler *sampler, const siginfo_t *info, const ucontext_t *context)
{
    uint64_t began = sys_clock_ns(CLOCK_THREAD_CPUTIME_ID);
    uint64_t ns = clock_weigh(&sampler->clock, info, context, began);
    uintptr_t pc = cpu_context_pc(context);
    bool wanted = ns && gate_state() == GATE_COUNTING;

    struct stack *stack = wanted && !in_runtime(pc) ? walk_stack(context, settings.stacks) : NULL;

    lock_acquire();
    ledger_book(&sampler->account, began);
    if (wanted) {
        if (sampler->first_to_come)
            ns = weigh_first(sampler, ns);
        segments_credit(pc, ns);
        record(sampler, in_runtime(pc) ? tree_overhead() : tree_add_stack(stack, ns), ns, 1);
        if (sampler->own_ns)
            record(sampler, tree_overhead(), sampler->own_ns, 0);
    }
    if (ns)
        sampler->own_ns = 0;
    lock_release();
    walk_release(stack);

    uint64_t spent = sys_clock_ns(CLOCK_THREAD_CPUTIME_ID) - began;

    sampler->own_ns += spent;
    sampler->clock.charged_ns += spent;
}

void sampler_settle(struct sampler *sampler, bool ending)
{
    uint64_t now = sys_clock_ns(CLOCK_THREAD_CPUTIME_ID);

    ledger_book(&sampler->account, now);
    if (!ending || !sampler->routine)
        return;
    if (gate_state() == GATE_COUNTING)
        *owed(sampler) += (int64_t)(now - smaller(sampler->clock.charged_ns, now));
    sampler->clock.charged_ns = now;
    sampler->first_to_come = true; /* what remains of its life may still be hit */
}

void sampler_skip(struct sampler *sampler)
{
    sampler->clock.charged_ns = sampler->account.booked_ns = sys_clock_ns(CLOCK_THREAD_CPUTIME_ID);
    sampler->own_ns = 0;
}

void sampler_forget(void)
{
    memset(owed_by_routine, 0, sizeof owed_by_routine);
    withheld_ns = 0;
}
