/* Interrupts an arc's first call at each of its instructions in turn: the Nth of many sites at the
 * Nth instruction. Prints how many sites were called, and how many of them made a system call. */
#include "testsuite/programs/scenarios.h"
#include "testsuite/programs/sites/many.h"
#include "testsuite/programs/sites/stepping.h"

#include <setjmp.h>
#include <sys/syscall.h>

LEAF(leaf);
LEAF(other_leaf);

#define DEFINE_SITES(n)                                                                            \
    static COUNTED UNCOUNTED void site_##n(void)                                                   \
    {                                                                                              \
        leaf();                                                                                    \
    }                                                                                              \
    static COUNTED UNCOUNTED void other_##n(void)                                                  \
    {                                                                                              \
        other_leaf();                                                                              \
        other_leaf();                                                                              \
    }
#define NAME_SITES(n) {site_##n, other_##n},

EACH_OF_MANY(DEFINE_SITES)
static const struct {
    void (*interrupted)(void), (*other)(void);
} sites[] = {EACH_OF_MANY(NAME_SITES)};

static void (*volatile interruption)(void);
static volatile int site, steps, system_calls, interrupted;
static sigjmp_buf outside;
static volatile pid_t child = -1;

/* A step with signals blocked would be fatal, so the interruption comes early if need be. */
static UNCOUNTED void step(int number, siginfo_t *info, void *context)
{
    int at_system_call = memcmp(next_instruction(context), "\x0f\x05", 2) == 0;

    (void)number, (void)info;
    if (steps++ < site && !at_system_call)
        return;
    system_calls += at_system_call;
    interrupted = 1;
    stop_stepping(context);
    interruption();
}

/* Afterwards each site is called once more, to see that its arc is not lost or confused. */
static UNCOUNTED void interrupt_everywhere(void (*action)(void))
{
    interruption = action;
    on_each_step(step);
    for (int uninterrupted = 0; uninterrupted < 3; site++) {
        CHECK(site < MANY);
        steps = interrupted = 0;
        if (!sigsetjmp(outside, 1))
            step_through(sites[site].interrupted);
        if (!interrupted)
            action();
        if (child == 0)
            syscall(SYS_exit_group, 0);
        uninterrupted += !interrupted;
    }
    for (int i = 0; i < site; i++) {
        sites[i].interrupted();
        sites[i].other();
    }
    printf("%d %d\n", site, system_calls);
}

static UNCOUNTED void count_both(void)
{
    sites[site].other();
    sites[site].interrupted();
}

SCENARIO(counts)
{
    interrupt_everywhere(count_both);
}

static UNCOUNTED void jump_out(void)
{
    sites[site].other();
    if (interrupted)
        siglongjmp(outside, 1);
}

SCENARIO(jumps)
{
    interrupt_everywhere(jump_out);
}

/* The child finishes the interrupted call only after its parent has taken more entries. */
static UNCOUNTED void let_child_finish(void)
{
    int status;

    if (child == 0) {
        syscall(SYS_kill, syscall(SYS_getpid), SIGSTOP);
        return;
    }
    CHECK(waitpid(child, &status, WUNTRACED) == child);
    count_both();
    CHECK(kill(child, SIGCONT) == 0);
    await_success(child);
}

static UNCOUNTED void fork_by_libc(void)
{
    child = fork();
    let_child_finish();
}

static UNCOUNTED void fork_unseen(void)
{
    child = (pid_t)syscall(SYS_fork);
    let_child_finish();
}

SCENARIO(forks)
{
    interrupt_everywhere(strcmp(arguments[0], "unseen") == 0 ? fork_unseen : fork_by_libc);
}
