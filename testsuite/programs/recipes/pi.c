/* An MPI job: the ranks share a million slices of an integral. */
#include <mpi.h>
#include <stdio.h>

enum {
    SLICES = 1000000
};

__attribute__((noinline)) static double height(double x)
{
    return 4 / (1 + x * x);
}

int main(int argc, char **argv)
{
    int rank, ranks;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    double part = 0, pi = 0;
    for (int slice = rank; slice < SLICES; slice += ranks)
        part += height((slice + 0.5) / SLICES) / SLICES;
    MPI_Reduce(&part, &pi, 1, MPI_DOUBLE, MPI_SUM, 0, MPI_COMM_WORLD);
    if (rank == 0)
        printf("%.9f\n", pi);
    return MPI_Finalize();
}
