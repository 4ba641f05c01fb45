/* An MPI job of two ranks, which exchange a known number of messages. */
#include "testsuite/programs/workload.h"

#if __has_include(<mpi.h>)
#include <mpi.h>

static COUNTED void exchange(int rank)
{
    int value = rank;

    REPEAT (25) {
        if (rank == 0)
            MPI_Send(&value, 1, MPI_INT, 1, 0, MPI_COMM_WORLD);
        else
            MPI_Recv(&value, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
}

int main(int argc, char **argv)
{
    int rank;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    exchange(rank);
    REPEAT (7)
        MPI_Barrier(MPI_COMM_WORLD);
    return MPI_Finalize();
}
#endif
