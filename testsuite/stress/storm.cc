// storm SEED PLUGIN PLUGIN: threads, plugin reloads, forks, exceptions and signals all at once.
// Prints, as JSON, the calls that the run's profiles must add up to.
#include <atomic>
#include <csignal>
#include <random>
#include <stdexcept>
#include <sys/time.h>

#include "testsuite/programs/plugins/plugin.h"

extern "C" {
LEAF(thread_leaf);
LEAF(child_leaf);
LEAF(unwind_leaf);
LEAF(handler_leaf);
}

static std::atomic<long> thread_calls, child_calls, unwind_calls, handler_calls, plugin_steps[2];
static char **plugin_paths;

static COUNTED void handler(int)
{
    handler_leaf();
    handler_calls++;
}

static COUNTED void *count_on_thread(void *calls)
{
    REPEAT (*static_cast<long *>(calls))
        thread_leaf();
    return nullptr;
}

static void start_threads(long size)
{
    run_threads(2, count_on_thread, &size);
    thread_calls += 2 * size;
}

static void reload_plugin(long size)
{
    void *plugin = open_plugin(plugin_paths[size % 2], size % 3 ? RTLD_NOW : RTLD_LAZY);
    FIND(plugin, plugin_run)(size);
    CHECK(dlclose(plugin) == 0);
    plugin_steps[size % 2] += size;
}

static void fork_child(long size)
{
    pid_t child = fork();
    if (child == 0) {
        REPEAT (size)
            child_leaf();
        _exit(0);
    }
    await_success(child);
    child_calls += size;
}

static COUNTED void throw_from(long depth)
{
    unwind_leaf();
    if (depth == 1)
        throw std::runtime_error("thrown");
    if (depth > 1)
        throw_from(depth - 1);
}

static void throw_and_catch(long size)
{
    long depth = 1 + size % 30;
    try {
        throw_from(depth);
    } catch (const std::runtime_error &) {
        unwind_calls += depth;
    }
}

static COUNTED void *worker(void *seed)
{
    static void (*const actions[])(long) = {start_threads, reload_plugin, reload_plugin,
                                            throw_and_catch};
    std::minstd_rand random(*static_cast<unsigned long *>(seed));
    REPEAT (40) {
        long size = 1 + static_cast<long>(random() % 20000);
        (random() % 20 ? actions[random() % 4] : fork_child)(size);
    }
    return nullptr;
}

int main(int argc, char **argv)
{
    CHECK(argc == 4);
    plugin_paths = argv + 2;
    signal(SIGALRM, handler);
    itimerval often = {{0, 200}, {0, 200}};
    setitimer(ITIMER_REAL, &often, nullptr);

    std::mt19937 random(strtoul(argv[1], nullptr, 10));
    unsigned long seeds[4];
    pthread_t threads[4];
    for (int i = 0; i < 4; i++) {
        seeds[i] = random();
        threads[i] = start_thread(worker, &seeds[i]);
    }
    // The signals go to the workers from here on.
    sigset_t alarm;
    sigemptyset(&alarm);
    sigaddset(&alarm, SIGALRM);
    pthread_sigmask(SIG_BLOCK, &alarm, nullptr);
    for (pthread_t thread : threads)
        join_thread(thread);

    printf(R"({"thread_leaf": %ld, "child_leaf": %ld, "unwind_leaf": %ld, "handler_leaf": %ld, )"
           R"("step@even.so": %ld, "step@odd.so": %ld})",
           thread_calls.load(), child_calls.load(), unwind_calls.load(), handler_calls.load(),
           plugin_steps[0].load(), plugin_steps[1].load());
}
