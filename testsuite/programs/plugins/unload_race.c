/* Forces each interleaving of a thread's calls with another's dlclose. In every scenario a second
 * thread runs the old plugin twice, for 10 steps, and its successor at the same address twice,
 * for 100. The arguments are those two plugins and a bystander. */
#include <gmonx.h>
#include <semaphore.h>

#include "testsuite/programs/plugins/plugin.h"
#include "testsuite/programs/scenarios.h"

extern void (*before_unload)(void);
extern void (*after_unload)(void);

static char **paths;
static void *old_plugin, *bystander;
static void (*run)(long);
static long steps;
static sem_t asked, done;

static COUNTED void *caller(void *unused)
{
    for (;;) {
        CHECK(sem_wait(&asked) == 0);
        run(steps);
        sem_post(&done);
    }
    return unused;
}

static void run_on_other_thread(void)
{
    sem_post(&asked);
    CHECK(sem_wait(&done) == 0);
}

/* The runtime does not meet the old plugin yet. */
static void begin_paused(char **arguments)
{
    paths = arguments;
    sem_init(&asked, 0, 0);
    sem_init(&done, 0, 0);
    start_thread(caller, NULL);
    bystander = open_plugin(paths[2], RTLD_NOW);
    gmonx_pause();
    old_plugin = open_plugin(paths[0], RTLD_NOW);
    run = FIND(old_plugin, plugin_run);
    steps = 10;
}

static void begin(char **arguments)
{
    begin_paused(arguments);
    gmonx_resume();
    run_on_other_thread();
}

static void open_and_run_successor(void)
{
    CHECK(FIND(open_plugin(paths[1], RTLD_NOW), plugin_run) == run);
    steps = 100;
    run_on_other_thread();
}

/* Defeats a runtime that forgets the plugin only before unloading it. */
SCENARIO(call_during_destructor)
{
    begin(arguments);
    FIND(old_plugin, plugin_on_unload)(run_on_other_thread);
    CHECK(dlclose(old_plugin) == 0);
    open_and_run_successor();
    run_on_other_thread();
}

/* Defeats one that forgets it only afterwards. */
SCENARIO(successor_before_dlclose_returns)
{
    begin(arguments);
    run_on_other_thread();
    after_unload = open_and_run_successor;
    CHECK(dlclose(old_plugin) == 0);
    run_on_other_thread();
}

/* Defeats one that does both, but remembers calls made in between. */
SCENARIO(both_inside_dlclose)
{
    begin(arguments);
    before_unload = run_on_other_thread;
    after_unload = open_and_run_successor;
    CHECK(dlclose(old_plugin) == 0);
    run_on_other_thread();
}

/* Defeats one that takes __cxa_finalize for the plugin's last word. */
SCENARIO(call_after_finalize)
{
    begin(arguments);
    FIND(old_plugin, plugin_after_finalize)(run_on_other_thread);
    after_unload = open_and_run_successor;
    CHECK(dlclose(old_plugin) == 0);
    run_on_other_thread();
}

static void resume_and_run_twice(void)
{
    gmonx_resume();
    run_on_other_thread();
    run_on_other_thread();
}

/* These defeat one that waits for a __cxa_finalize which has been called already. */
static void meet_while_closing(char **arguments, const char *hook)
{
    begin_paused(arguments);
    ((__typeof__(plugin_on_unload) *)find_symbol(old_plugin, hook))(resume_and_run_twice);
    after_unload = open_and_run_successor;
    CHECK(dlclose(old_plugin) == 0);
    run_on_other_thread();
}

SCENARIO(first_call_inside_finalize)
{
    meet_while_closing(arguments, "plugin_on_finalize");
}

SCENARIO(first_call_after_finalize)
{
    meet_while_closing(arguments, "plugin_after_finalize");
}

static void *close_bystander(void *unused)
{
    CHECK(dlclose(bystander) == 0);
    return unused;
}

static void finish_another_dlclose_and_run(void)
{
    run_threads(1, close_bystander, NULL);
    run_on_other_thread();
}

/* Defeats one for which the end of any dlclose is the end of them all. */
SCENARIO(overlapping_dlcloses)
{
    begin(arguments);
    /* A second reference keeps the bystander mapped, so its address is not free for reuse. */
    open_plugin(paths[2], RTLD_NOW);
    before_unload = finish_another_dlclose_and_run;
    after_unload = open_and_run_successor;
    CHECK(dlclose(old_plugin) == 0);
    run_on_other_thread();
}
