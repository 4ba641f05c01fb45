/* Solves on 8 threads at once, with the plugin named by its argument unless that is linked in. */
#include "testsuite/programs/solver/solver.h"

enum {
    THREADS = 8
};

static pthread_barrier_t all_started;
static void (*equation)(void);

static LEAF(on_progress);

static COUNTED void *worker(void *unused)
{
    pthread_barrier_wait(&all_started);
    solve(equation, on_progress);
    return unused;
}

int main(int argc, char **argv)
{
    pthread_barrier_init(&all_started, NULL, THREADS);
#ifdef EQUATION_IS_LINKED
    equation = evaluate;
    run_threads(THREADS, worker, NULL);
#else
    CHECK(argc == 2);
    void *plugin = open_plugin(argv[1], RTLD_LAZY);
    equation = FIND(plugin, evaluate);
    run_threads(THREADS, worker, NULL);
    CHECK(dlclose(plugin) == 0);
#endif
    return 0;
}
