/* The waits of a pool's threads for work. A server has so much of them that they would hide every
 * other wait, so a measure with waits sets them aside. */
#ifndef REPORT_MODEL_IDLE_H
#define REPORT_MODEL_IDLE_H

#include "report/code/code.h"

/* All zero if there are none, or the samples do not name their threads. */
struct idle {
    bool *samples;     /* parallel to the profile's */
    double *by_thread; /* seconds */
    double seconds;
    uint64_t threads;
};

struct idle idle_find(const struct code *code);
void idle_free(struct idle *idle);

#endif
