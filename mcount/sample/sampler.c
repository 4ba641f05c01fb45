/* A sample weighs the CPU time since the one before, so weights add up to the time used whatever
 * the rate, and the sampler's own time is kept apart from the program's. */
#include "mcount/sample/sampler.h"

#include "mcount/arch/port.h"
#include "mcount/base/lock.h"
#include "mcount/generation.h"
#include "mcount/image/segments.h"
#include "mcount/sample/tree.h"
#include "mcount/settings.h"
#include "mcount/store/recording.h"

#include <string.h>

#define ROUTINES 61
#define MOST_PERIODS_INHERITED 8

/* A thread shorter than a tick is usually never sampled, and the one that is stands for the
 * others. So threads with one start routine are treated as a single thread: the time after one's
 * last sample goes to the next first sample. */
static uint64_t unsampled_by_routine[ROUTINES];

static uint64_t *left_by_routine(const struct sampler *sampler)
{
    return &unsampled_by_routine[sampler->routine % ROUTINES];
}

void sampler_start(struct sampler *sampler, uintptr_t routine)
{
    sampler->clock = (struct sample_clock){0};
    sampler->account = (struct account){0};
    sampler->routine = routine;
    sampler->sampled = false;
    sampler->own_ns = 0;
    if (!routine)
        sampler_skip(sampler);
    clock_start(&sampler->clock,
                routine ? __atomic_load_n(left_by_routine(sampler), __ATOMIC_RELAXED) : 0);
}

static uint64_t inherit(struct sampler *sampler)
{
    uint64_t *left = left_by_routine(sampler);
    uint64_t ns = sampler->routine && !sampler->sampled
                      ? smaller(*left, MOST_PERIODS_INHERITED * clock_period_ns())
                      : 0;

    sampler->sampled = true;
    *left -= ns;
    return ns;
}

static void record(struct sampler *sampler, uint32_t node, uint64_t ns, uint64_t hits)
{
    struct gmonfmt_thread *thread = sampler->account.record;

    if (thread && tree_add_sample(sampler->account.number, node, ns, hits)) {
        thread->sampled_ns += ns;
        thread->hits += hits;
    } else if (hits) {
        recording_lose(LOST_SAMPLE);
    }
}

void sampler_take(struct sampler *sampler, const siginfo_t *info, const ucontext_t *context)
{
    uint64_t began = sys_clock_ns(CLOCK_THREAD_CPUTIME_ID);
    uint64_t ns = clock_weigh(&sampler->clock, info, context, began);
    uintptr_t pc = cpu_context_pc(context);
    bool wanted = ns && generation_word() > 0;

    if (wanted && !in_runtime(pc))
        walk_stack(&sampler->walker, context, settings.stacks ? DEEPEST_STACK : 1, &sampler->stack);
    lock_acquire();
    ledger_book(&sampler->account, began);
    if (wanted) {
        ns += inherit(sampler);
        segments_credit(pc, ns);
        record(sampler, in_runtime(pc) ? tree_overhead() : tree_add_stack(&sampler->stack), ns, 1);
        if (sampler->own_ns)
            record(sampler, tree_overhead(), sampler->own_ns, 0);
    }
    if (ns)
        sampler->own_ns = 0;
    lock_release();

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
    if (generation_word() > 0)
        *left_by_routine(sampler) += now - smaller(sampler->clock.charged_ns, now);
    sampler->clock.charged_ns = now;
    sampler->sampled = false; /* what remains of its life may still be hit */
}

void sampler_skip(struct sampler *sampler)
{
    sampler->clock.charged_ns = sampler->account.booked_ns = sys_clock_ns(CLOCK_THREAD_CPUTIME_ID);
    sampler->own_ns = 0;
}

void sampler_forget(void)
{
    memset(unsampled_by_routine, 0, sizeof unsampled_by_routine);
    ledger_forget();
    tree_forget();
}
