/* Does, over and over, what could send a runtime down a slow path each time. The benchmark runs
 * it on glibc's too. */
#include "testsuite/programs/plugins/plugin.h"
#include "testsuite/programs/scenarios.h"

#define MOST_PLUGINS 4000

void moncontrol(int mode);

/* PLUGIN ROUNDS: takes and drops a second reference around each use. */
SCENARIO(idle_closes)
{
    void (*fan_out)(void) = FIND(open_plugin(arguments[0], RTLD_NOW), plugin_fan_out);

    REPEAT (atol(arguments[1])) {
        void *plugin = open_plugin(arguments[0], RTLD_NOW);
        fan_out();
        CHECK(dlclose(plugin) == 0);
    }
}

static void (*resident_fan_out)(void);

static COUNTED void use_resident(void)
{
    REPEAT (10)
        resident_fan_out();
}

/* RESIDENT VISITOR ROUNDS: uses the one while the other is being unloaded, and between times. */
SCENARIO(reloads_beside)
{
    resident_fan_out = FIND(open_plugin(arguments[0], RTLD_NOW), plugin_fan_out);
    REPEAT (atol(arguments[2])) {
        void *visitor = open_plugin(arguments[1], RTLD_NOW);

        use_resident();
        FIND(visitor, plugin_on_unload)(use_resident);
        CHECK(dlclose(visitor) == 0);
    }
}

static void *keep_using_resident(void *rounds)
{
    REPEAT ((long)rounds)
        use_resident();
    return NULL;
}

static long rounds_during_close;

static void wait_for_other_thread(void)
{
    run_threads(1, keep_using_resident, (void *)rounds_during_close);
}

/* RESIDENT VISITOR ROUNDS: another thread uses the one throughout a single dlclose of the other. */
SCENARIO(long_close)
{
    void *visitor = open_plugin(arguments[1], RTLD_NOW);

    resident_fan_out = FIND(open_plugin(arguments[0], RTLD_NOW), plugin_fan_out);
    rounds_during_close = atol(arguments[2]);
    FIND(visitor, plugin_after_finalize)(wait_for_other_thread);
    CHECK(dlclose(visitor) == 0);
}

/* oldest|newest PLUGIN...: opens them all before any is counted, and calls them from that end.
 * Prints the size of the list of mappings. */
SCENARIO(open_then_call)
{
    static void (*runs[MOST_PLUGINS])(long);
    int count = 0;

    moncontrol(0);
    for (; arguments[count + 1]; count++)
        runs[count] = FIND(open_plugin(arguments[count + 1], RTLD_NOW), plugin_run);
    moncontrol(1);
    for (int i = 0; i < count; i++)
        runs[strcmp(arguments[0], "oldest") == 0 ? i : count - 1 - i](1);

    FILE *maps = fopen("/proc/thread-self/maps", "r");
    long size = 0;

    while (getc(maps) != EOF)
        size++;
    printf("%ld\n", size);
}
