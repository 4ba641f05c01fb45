/* Hosts that are built without the runtime, and load the plugin that their argument names. */
#include "testsuite/programs/scenarios.h"

#include <signal.h>

void entry(double seconds);

static BURNER(own_work);

SCENARIO(loads)
{
    FIND(open_plugin(arguments[0], RTLD_NOW), entry)(0.1);
}

SCENARIO(binds_deeply)
{
    FIND(open_plugin(arguments[0], RTLD_NOW | RTLD_DEEPBIND), entry)(0.1);
}

static void *work_alone(void *unused)
{
    own_work(0.6);
    return unused;
}

SCENARIO(has_own_thread)
{
    FIND(open_plugin(arguments[0], RTLD_NOW), entry)(0.01);
    run_threads(1, work_alone, NULL);
}

static volatile sig_atomic_t signals;

static void count_signal(int number)
{
    (void)number;
    signals++;
}

/* Prints how many it got. */
SCENARIO(handles_sigurg)
{
    FIND(open_plugin(arguments[0], RTLD_NOW), entry)(0.01);
    signal(SIGURG, count_signal);
    own_work(0.1);
    printf("%d\n", signals);
}
