/* Keeps the sampler under a tenth of each thread's CPU time, whatever a sample costs. Times are on
 * the thread's CPU clock. Call with the lock held. */
#ifndef MCOUNT_SAMPLE_BUDGET_H
#define MCOUNT_SAMPLE_BUDGET_H

#include <stdbool.h>
#include <stdint.h>

struct budget {
    int64_t credit_ns; /* as of `at_ns` */
    uint64_t at_ns;
    uint64_t running_ns, usual_ns; /* the cost of this period of the perf clock, and of late ones */
};

/* Whether a stack may be walked now. */
bool budget_allows(const struct budget *budget, uint64_t now_ns);

void budget_spend(struct budget *budget, uint64_t now_ns, uint64_t cost_ns, bool ends_period);

/* The shortest period that the thread can afford. */
uint64_t budget_period_ns(const struct budget *budget);

#endif
