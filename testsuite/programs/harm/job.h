/* The job that each scenario of this folder does once beside its hazard, to show that profiling
 * went on: 1,000 calls of leaf, and 0.15 s in work. */
#ifndef TESTSUITE_JOB_H
#define TESTSUITE_JOB_H

#include "testsuite/programs/scenarios.h"

#ifdef __cplusplus
extern "C" {
#endif
static LEAF(leaf);
static BURNER(work);
#ifdef __cplusplus
}
#endif

HELPER void job(void)
{
    REPEAT (1000)
        leaf();
    work(0.15);
}

#endif
