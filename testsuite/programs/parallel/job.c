/* MPI jobs in which one rank keeps the others waiting. Each rank writes to truth.RANK, as JSON, the
 * times that it measured, by the wall clock and on the CPU. */
#include "testsuite/programs/waits/truth.h"

#include <mpi.h>

#define STEPS 3

struct times {
    double wall, cpu;
};

#define TIMED(times, call)                                                                         \
    do {                                                                                           \
        (times).wall -= wall_seconds();                                                            \
        (times).cpu -= thread_seconds();                                                           \
        call;                                                                                      \
        (times).cpu += thread_seconds();                                                           \
        (times).wall += wall_seconds();                                                            \
    } while (0)

static struct times in_work, in_checkpoint, in_barrier, in_reduction, in_setup;
static int rank;
static clockid_t other_clock;

BURNER(work)

/* Lasts until rank 1 has spun for a while, however busy the machine is. */
COUNTED void checkpoint(void)
{
    for (double start = seconds_on(other_clock); seconds_on(other_clock) < start + 0.15;)
        CHECK(usleep(50000) == 0);
}

COUNTED void synchronize(void)
{
    TIMED(in_barrier, MPI_Barrier(MPI_COMM_WORLD)); /* the barrier */
}

COUNTED void add_up(void)
{
    TIMED(in_reduction,
          MPI_Allreduce(MPI_IN_PLACE, &(int){1}, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD));
}

static void begin(void)
{
    int pid = getpid();

    TIMED(in_setup, MPI_Init(NULL, NULL));
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    TIMED(in_setup, MPI_Bcast(&pid, 1, MPI_INT, 1, MPI_COMM_WORLD));
    CHECK(clock_getcpuclockid(pid, &other_clock) == 0);
}

static void tell(FILE *file, const char *name, struct times times)
{
    fprintf(file, ", \"%s\": {\"wall\": %f, \"cpu\": %f}", name, times.wall, times.cpu);
}

static void end(void)
{
    char name[32];

    TIMED(in_setup, MPI_Finalize());
    snprintf(name, sizeof name, "truth.%d", rank);

    FILE *file = fopen(name, "w");

    CHECK(file);
    fprintf(file, "{\"rank\": %d", rank);
    tell(file, "work", in_work);
    tell(file, "checkpoint", in_checkpoint);
    tell(file, "barrier", in_barrier);
    tell(file, "reduction", in_reduction);
    tell(file, "setup", in_setup);
    fputs("}\n", file);
    CHECK(fclose(file) == 0);
}

SCENARIO(checkpoints)
{
    begin();
    REPEAT (STEPS) {
        TIMED(in_work, work(0.03));
        add_up();
        if (rank == 0)
            TIMED(in_checkpoint, checkpoint());
        synchronize();
    }
    end();
}

COUNTED void refine(void)
{
#pragma omp parallel num_threads(2)
#pragma omp master
    TIMED(in_work, work(0.2));
}

/* Rank 1 has all the work, and a second thread that has none. */
SCENARIO(lopsided)
{
    begin();
    REPEAT (STEPS) {
        if (rank == 1)
            refine();
        add_up();
    }
    end();
}
