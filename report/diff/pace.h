/* How slow the machine was during each run, as the program's own functions show it. */
#ifndef REPORT_DIFF_PACE_H
#define REPORT_DIFF_PACE_H

#include "report/diff/series.h"

/* The self times that have a say in it. Starts zeroed. */
struct witnesses {
    struct series *selves;
    size_t count, capacity;
    struct variation guess; /* the last round's `sum` */
    double least, most;     /* the quartiles of their changes, beyond what `guess` explains */
    struct variation sum;   /* weighted */
    double weight;
    double reach; /* the largest believable `between`, over the root of the squares `within` */
};

/* Keeps it if it has enough runs and samples. */
void witnesses_add(struct witnesses *witnesses, const struct series *self);

/* After the last has been added. Frees what they held. */
void witnesses_finish(struct witnesses *witnesses);

/* A multiple of the logarithm of the machine's slowness, by all functions but the one whose self
 * time is `own`, which may be NULL. False if it is not known. */
bool find_pace(const struct witnesses *witnesses, const struct series *own, struct variation *pace);

#endif
