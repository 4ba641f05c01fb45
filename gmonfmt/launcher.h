/* This process's place in a parallel job, as the job's launcher describes it: the rank, ranks and
 * run of a process record. */
#ifndef GMONFMT_LAUNCHER_H
#define GMONFMT_LAUNCHER_H

#include <stdint.h>

struct job_place {
    int32_t rank;   /* -1 outside a job */
    uint32_t ranks; /* 0 if the launcher does not say */
    uint64_t run;   /* the same in all ranks, and another in the next job; 0 if unknown */
};

/* Uses neither malloc nor stdio, and leaves errno as it was. */
struct job_place launcher_read(void);

#endif
