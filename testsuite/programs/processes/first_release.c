/* Stands for a copy of the first release's runtime, whose way of finding and calling another copy
 * is fixed here. It shares nothing with today's source. */
#include <signal.h>
#include <stdint.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#include "testsuite/programs/scenarios.h"

#define MAGIC 0x3178786e6f6d67f4

enum {
    SAMPLING_SIGNAL = 4,
    SET_PAUSED = 7,
    SNAPSHOT = 9,
    RESTART = 13,
    ENTRIES = 15
};

struct mark {
    uint64_t magic;
    int64_t to_calls;
};

static int pauses;

static long do_nothing(void)
{
    return 0;
}

static void pause_here(void)
{
    pauses++;
}

/* RUNTIME: is at work itself, with a table that ends where memory does. */
SCENARIO(comes_first)
{
    long page = sysconf(_SC_PAGESIZE);
    char *memory = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    void **calls = (void **)(memory + page) - ENTRIES;
    mprotect(memory + page, page, PROT_NONE);
    for (int i = 0; i < ENTRIES; i++)
        calls[i] = i == SET_PAUSED ? (void *)pause_here : (void *)do_nothing;
    *(struct mark *)memory = (struct mark){MAGIC, (char *)calls - memory};
    signal(SIGURG, (sighandler_t)(memory + sizeof(struct mark)));

    void *runtime = open_plugin(arguments[0], RTLD_NOW);
    ((void (*)(void))find_symbol(runtime, "gmonx_pause"))();
    CHECK(pauses == 1);
    CHECK(FIND(runtime, sched_yield)() == 0);
    CHECK(FIND(runtime, signal)(SIGUSR1, SIG_IGN) == SIG_DFL);
    CHECK(FIND(runtime, execv)("/none", arguments) < 0 && errno == ENOENT);
    FIND(runtime, _exit)(7);
}

static void **find_calls(void)
{
    for (int number = 1; number < NSIG; number++) {
        uintptr_t action[4] = {0};
        syscall(SYS_rt_sigaction, number, NULL, action, sizeof(uint64_t));
        const struct mark *mark = (const struct mark *)action[0] - 1;
        if (action[0] % 64 == sizeof *mark && mark->magic == MAGIC)
            return (void **)((const char *)mark + mark->to_calls);
    }
    return NULL;
}

/* Finds today's runtime at work, also after that has left SIGURG. */
SCENARIO(comes_second)
{
    CHECK(find_calls() && ((int (*)(void))find_calls()[SAMPLING_SIGNAL])() == SIGURG);
    signal(SIGURG, (sighandler_t)pause_here);
    CHECK(find_calls() && ((int (*)(void))find_calls()[SAMPLING_SIGNAL])() == SIGSTKFLT);
    CHECK(((int (*)(const char *))find_calls()[SNAPSHOT])("snapshot") == 0);
    CHECK(!((_Bool(*)(void))find_calls()[RESTART])());
}
