/* Opens and closes copies of plugin.c in the ways that programs do. */
#include "testsuite/programs/plugins/plugin.h"
#include "testsuite/programs/scenarios.h"

static LEAF(step);
static BURNER(host_burn);

static int has_word(char **words, const char *word)
{
    while (*words && strcmp(*words, word) != 0)
        words++;
    return *words != NULL;
}

static COUNTED void exercise(void *plugin)
{
    FIND(plugin, plugin_run)(1000);
    FIND(plugin, plugin_burn)(0.2);
    host_burn(0.1);
    REPEAT (7)
        step();
}

SCENARIO(linked)
{
    exercise(RTLD_DEFAULT);
}

/* PLUGIN [lazy] [global] [deepbind] [namespace] [chdir] [close] */
SCENARIO(opened)
{
    int flags = (has_word(arguments, "lazy") ? RTLD_LAZY : RTLD_NOW) |
                (has_word(arguments, "global") ? RTLD_GLOBAL : RTLD_LOCAL) |
                (has_word(arguments, "deepbind") ? RTLD_DEEPBIND : 0);
    void *plugin = has_word(arguments, "namespace") ? dlmopen(LM_ID_NEWLM, arguments[0], flags)
                                                    : open_plugin(arguments[0], flags);
    CHECK(plugin);
    if (has_word(arguments, "chdir"))
        CHECK(chdir("/") == 0);
    exercise(plugin);
    if (has_word(arguments, "close"))
        CHECK(dlclose(plugin) == 0);
}

/* PLUGIN...: the Nth makes N steps. */
SCENARIO(together)
{
    for (int i = 0; arguments[i]; i++)
        FIND(open_plugin(arguments[i], RTLD_NOW), plugin_run)(i + 1);
}

/* ROUNDS SECONDS PLUGIN...: in each round the Nth makes N steps and burns N times the seconds.
 * Prints how often one took the address of the one before. */
static COUNTED void take_turns(char **arguments, int (*close_plugin)(void *))
{
    char **paths = arguments + 2;
    void (*previous)(long) = NULL;
    long same_address = 0;
    REPEAT (atol(arguments[0])) {
        for (int i = 0; paths[i]; i++) {
            void *plugin = open_plugin(paths[i], RTLD_NOW);
            void (*run)(long) = FIND(plugin, plugin_run);
            same_address += run == previous;
            previous = run;
            run(i + 1);
            FIND(plugin, plugin_burn)(atof(arguments[1]) * (i + 1));
            CHECK(close_plugin(plugin) == 0);
        }
    }
    printf("%ld\n", same_address);
}

SCENARIO(turns)
{
    take_turns(arguments, dlclose);
}

static UNCOUNTED void linger(void)
{
    FOR_CPU_SECONDS (0.02)
        spin(1000);
}

/* CLOSER PLUGIN...: the Nth makes N steps, is closed behind the wrapper, and is still on the stack
 * of samples after it has said that it is going. */
SCENARIO(turns_that_linger)
{
    void *closer = open_plugin(arguments[0], RTLD_NOW | RTLD_DEEPBIND);

    for (int i = 1; arguments[i]; i++) {
        void *plugin = open_plugin(arguments[i], RTLD_NOW);

        FIND(plugin, plugin_run)(i);
        FIND(plugin, plugin_after_finalize)(linger);
        CHECK(FIND(closer, plugin_close)(plugin) == 0);
    }
}

/* CLOSER, then as for turns. */
SCENARIO(turns_behind_the_wrapper)
{
    void *closer = open_plugin(arguments[0], RTLD_NOW | RTLD_DEEPBIND);
    take_turns(arguments + 1, FIND(closer, plugin_close));
}

/* COUNT PLUGIN...: in each of so many namespaces, which stay, the Nth makes N steps and goes. */
SCENARIO(turns_in_namespaces)
{
    REPEAT (atol(arguments[0])) {
        void *libc = dlmopen(LM_ID_NEWLM, "libc.so.6", RTLD_NOW);
        Lmid_t space;

        CHECK(libc && dlinfo(libc, RTLD_DI_LMID, &space) == 0);
        for (int i = 1; arguments[i]; i++) {
            void *plugin = dlmopen(space, arguments[i], RTLD_NOW);

            CHECK(plugin);
            FIND(plugin, plugin_run)(i);
            CHECK(dlclose(plugin) == 0);
        }
    }
}

static COUNTED void *reload(void *path)
{
    REPEAT (250) {
        void *plugin = open_plugin(path, RTLD_NOW);
        FIND(plugin, plugin_run)(100);
        CHECK(dlclose(plugin) == 0);
    }
    return NULL;
}

/* Four plugins, each reloaded by two threads. */
SCENARIO(reloads_on_threads)
{
    pthread_t threads[8];
    for (int i = 0; i < 8; i++)
        threads[i] = start_thread(reload, arguments[i % 4]);
    for (int i = 0; i < 8; i++)
        join_thread(threads[i]);
}

/* FOLDER FOLDER: each holds a plugin.so, which is opened by that one relative path. */
SCENARIO(one_relative_path)
{
    for (int i = 0; i < 2; i++) {
        CHECK(chdir(arguments[i]) == 0);
        void *plugin = open_plugin("./plugin.so", RTLD_NOW);
        FIND(plugin, plugin_run)(i + 1);
        CHECK(dlclose(plugin) == 0);
    }
}

SCENARIO(loader_errors)
{
    CHECK(!dlopen("./missing.so", RTLD_NOW));
    step();
    run_threads(1, reload, arguments[0]);
    const char *error = dlerror();
    CHECK(error && strstr(error, "missing.so"));
}
