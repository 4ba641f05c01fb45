// storm SEED PLUGIN PLUGIN: threads, plugin reloads, forks, exceptions, pauses and signals at once.
// Prints, as JSON, the calls that the run's profiles must add up to, and whether code changed.
#include <atomic>
#include <csignal>
#include <random>
#include <stdexcept>
#include <string>
#include <sys/time.h>

#include "gmonx.h"
#include "testsuite/programs/plugins/plugin.h"

extern "C" {
LEAF(thread_leaf);
LEAF(child_leaf);
LEAF(unwind_leaf);
LEAF(handler_leaf);
extern const char _start[], etext[];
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

static void mask_alarm(int how)
{
    sigset_t alarm;
    sigemptyset(&alarm);
    sigaddset(&alarm, SIGALRM);
    pthread_sigmask(how, &alarm, nullptr);
}

// The calls that a pause leaves out are known, since it waits for all other work to stop.
static pthread_rwlock_t working = PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;

static void work(void (*action)(long), long size)
{
    pthread_rwlock_rdlock(&working);
    mask_alarm(SIG_UNBLOCK);
    action(size);
    mask_alarm(SIG_BLOCK);
    pthread_rwlock_unlock(&working);
}

static void pause_for(long size)
{
    pthread_rwlock_wrlock(&working);
    gmonx_pause();
    count_on_thread(&size);
    run_threads(1, count_on_thread, &size);
    gmonx_resume();
    pthread_rwlock_unlock(&working);
}

static void count_here(long size)
{
    count_on_thread(&size);
    thread_calls += size;
}

static COUNTED void *worker(void *seed)
{
    static void (*const actions[])(long) = {start_threads, reload_plugin, reload_plugin,
                                            throw_and_catch, count_here};
    std::minstd_rand random(*static_cast<unsigned long *>(seed));
    REPEAT (40) {
        long size = 1 + static_cast<long>(random() % 20000);
        if (random() % 40)
            work(random() % 20 ? actions[random() % 5] : fork_child, size);
        else
            pause_for(size);
    }
    return nullptr;
}

int main(int argc, char **argv)
{
    CHECK(argc == 4);
    plugin_paths = argv + 2;
    const std::string code(_start, etext);
    mask_alarm(SIG_BLOCK);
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
    for (pthread_t thread : threads)
        join_thread(thread);

    printf(R"({"thread_leaf": %ld, "child_leaf": %ld, "unwind_leaf": %ld, "handler_leaf": %ld, )"
           R"("step@even.so": %ld, "step@odd.so": %ld, "rewritten": %d})",
           thread_calls.load(), child_calls.load(), unwind_calls.load(), handler_calls.load(),
           plugin_steps[0].load(), plugin_steps[1].load(), code != std::string(_start, etext));
}
