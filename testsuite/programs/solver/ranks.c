/* Rank R solves R + 1 times with the solver's library and the plugin named by its argument. */
#include <mpi.h>

#include "testsuite/programs/solver/solver.h"

static LEAF(on_progress);

int main(int argc, char **argv)
{
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    void *plugin = open_plugin(argv[1], RTLD_NOW);
    REPEAT (rank + 1)
        solve(FIND(plugin, evaluate), on_progress);
    CHECK(dlclose(plugin) == 0);
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Finalize();
    return 0;
}
