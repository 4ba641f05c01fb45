/* driver PLUGIN CASE...: runs cases from the plugin, or from this program if PLUGIN is "". Each
 * runs twice, a miss and a hit, in three places where the miss has much to do: in a new image,
 * on a new thread, and in a new process. Nothing here is counted. */
#include "testsuite/programs/workload.h"

static void (*current_case)(void);

static UNCOUNTED void *miss_and_hit(void *unused)
{
    REPEAT (2)
        current_case();
    return unused;
}

UNCOUNTED int main(int argc, char **argv)
{
    for (int i = 2; i < argc; i++) {
        char name[64];
        snprintf(name, sizeof name, "case_%s", argv[i]);
        void *plugin = open_plugin(*argv[1] ? argv[1] : NULL, RTLD_LAZY);
        current_case = find_symbol(plugin, name);

        miss_and_hit(NULL);
        run_threads(1, miss_and_hit, NULL);
        pid_t child = fork();
        if (child == 0) {
            miss_and_hit(NULL);
            exit(0);
        }
        await_success(child);
        CHECK(dlclose(plugin) == 0);
    }
    return 0;
}
