/* Runs that are large in one dimension each. */
#include <signal.h>
#include <sys/resource.h>
#include <sys/time.h>

#include "testsuite/programs/limits/many_arcs.h"
#include "testsuite/programs/plugins/plugin.h"
#include "testsuite/programs/scenarios.h"

static LEAF(leaf);

static void print_peak_kilobytes(void)
{
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    printf("%ld\n", usage.ru_maxrss);
}

SCENARIO(many_calls)
{
    for (long left = atol(arguments[0]); left > 0; left--)
        leaf();
}

static void leave(int signal)
{
    exit(signal != SIGVTALRM);
}

/* Spends so many seconds on a single instruction. */
SCENARIO(one_address)
{
    signal(SIGVTALRM, leave);
    setitimer(ITIMER_VIRTUAL, &(struct itimerval){.it_value.tv_sec = atol(arguments[0])}, NULL);
    for (;;)
        ;
}

static COUNTED void *every_arc_twice(void *unused)
{
    REPEAT (2)
        take_every_arc();
    return unused;
}

SCENARIO(many_arcs)
{
    run_threads(2, every_arc_twice, NULL);
}

/* The link puts this section a gigabyte from the rest. */
__attribute__((section("distant"))) static BURNER(distant_burn);

SCENARIO(wide_text)
{
    distant_burn(0.2);
}

static pthread_barrier_t all_started;

static COUNTED void *wait_for_the_rest(void *unused)
{
    leaf();
    pthread_barrier_wait(&all_started);
    leaf();
    return unused;
}

SCENARIO(threads_at_once)
{
    pthread_barrier_init(&all_started, NULL, atoi(arguments[0]));
    run_threads(atoi(arguments[0]), wait_for_the_rest, NULL);
}

static COUNTED void *short_job(void *name)
{
    pthread_setname_np(pthread_self(), name);
    leaf();
    return NULL;
}

SCENARIO(threads_in_turn)
{
    REPEAT (atol(arguments[0]))
        run_threads(1, short_job, repeated % 2 ? "reader" : "writer");
    print_peak_kilobytes();
}

/* COUNT PLUGIN */
SCENARIO(reloads)
{
    REPEAT (atol(arguments[0])) {
        void *plugin = open_plugin(arguments[1], RTLD_NOW);
        FIND(plugin, plugin_run)(2);
        CHECK(dlclose(plugin) == 0);
    }
    print_peak_kilobytes();
}
