/* What the files that summarize an MPI job share: each stack's activity, and the samples that
 * count.
 */
#ifndef REPORT_MODEL_MPI_ROWS_H
#define REPORT_MODEL_MPI_ROWS_H

#include "report/model/mpi.h"

struct mpi_node {
    enum activity activity; /* never ACTIVITY_WAITING */
    uint32_t entry;         /* in MPI: the node at which it was entered */
    uint32_t site;          /* in MPI, once a sample has met it; else NO_INDEX */
    bool of_program;        /* it is no stack of a library's own thread */
};

struct mpi_job {
    const struct model *model;
    struct mpi_node *nodes;
    struct mpi_summary *summary;
};

struct mpi_row {
    uint32_t member, frame;
    enum activity activity;
    struct cost cost;
};

/* False if the sample does not count. */
bool mpi_row_of(const struct mpi_job *job, const struct profile_sample *sample,
                struct mpi_row *row);

/* Once the times are added up, and before the sites are sorted. */
struct straggler mpi_find_straggler(const struct mpi_job *job);

#endif
