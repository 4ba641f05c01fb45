/* Programs that have their own uses for signals, timers and waits. */
#include <poll.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/epoll.h>
#include <sys/select.h>
#include <sys/signalfd.h>
#include <sys/syscall.h>
#include <sys/time.h>

#include "testsuite/programs/harm/job.h"
#include "testsuite/programs/limits/many_arcs.h"

static volatile long handled;

static LEAF(handler_leaf);

static COUNTED void handler(int signal)
{
    (void)signal;
    handler_leaf();
    handled++;
}

static void set_all_handlers(void (*action)(int))
{
    for (int number = 1; number < NSIG; number++)
        signal(number, action);
}

SCENARIO(resets_handlers)
{
    set_all_handlers(SIG_DFL);
    job();
}

SCENARIO(ignores_signals)
{
    set_all_handlers(SIG_IGN);
    job();
}

SCENARIO(handles_every_signal)
{
    set_all_handlers(handler);
    job();
    CHECK(handled == 0);
}

/* SIGNAL: the program gets each one that it sends itself, and no other. */
SCENARIO(uses_signal)
{
    int number = atoi(arguments[0]);
    struct sigaction action = {.sa_handler = handler}, previous;
    CHECK(sigaction(number, &action, &previous) == 0 && previous.sa_handler == SIG_DFL);
    REPEAT (5)
        raise(number);
    job();
    CHECK(handled == 5);
}

SCENARIO(uses_the_profiling_timer)
{
    struct itimerval every_10_ms = {{0, 10000}, {0, 10000}}, previous;
    CHECK(signal(SIGPROF, handler) == SIG_DFL);
    CHECK(setitimer(ITIMER_PROF, &every_10_ms, &previous) == 0);
    CHECK(!timerisset(&previous.it_value));
    job();
    while (handled < 5)
        burn(0.01);
}

static void pass_time_in(int way, const sigset_t *open_mask)
{
    struct timespec brief = {0, 200000};
    struct epoll_event event;
    static int epoll;
    if (!epoll)
        epoll = epoll_create1(0);
    switch (way) {
    case 0:
        CHECK(poll(NULL, 0, 1) == 0);
        break;
    case 1:
        CHECK(ppoll(NULL, 0, &brief, open_mask) == 0);
        break;
    case 2:
        CHECK(nanosleep(&brief, NULL) == 0);
        break;
    case 3:
        CHECK(pselect(0, NULL, NULL, NULL, &brief, open_mask) == 0);
        break;
    default:
        CHECK(epoll_pwait(epoll, &event, 1, 1, open_mask) == 0);
    }
}

static sigset_t block_all(void)
{
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, NULL);
    return all;
}

/* Works with every signal blocked and waits with none, as event loops do. */
SCENARIO(waits)
{
    sigset_t none;
    sigemptyset(&none);
    block_all();
    REPEAT (100) {
        burn(0.001);
        pass_time_in(repeated % 5, &none);
    }
    job();
}

static void *work_then_signal(void *unused)
{
    job();
    kill(getpid(), SIGUSR1);
    return unused;
}

SCENARIO(waits_for_signals)
{
    sigset_t all = block_all();
    burn(0.03);
    CHECK(sigtimedwait(&all, NULL, &(struct timespec){0}) < 0 && errno == EAGAIN);
    burn(0.03);
    CHECK(poll(&(struct pollfd){signalfd(-1, &all, 0), POLLIN, 0}, 1, 0) == 0);

    pthread_t thread = start_thread(work_then_signal, NULL);
    int received;
    CHECK(sigwait(&all, &received) == 0 && received == SIGUSR1);
    join_thread(thread);
}

static COUNTED void *unblock_like_go(void *unused)
{
    uint64_t none = 0;
    long before = handled;
    CHECK(syscall(SYS_rt_sigprocmask, SIG_SETMASK, &none, NULL, sizeof none) == 0);
    raise(SIGURG);
    CHECK(handled == before + 1);
    return unused;
}

/* SIGURG waits while it is blocked, and no longer, however the mask is restored. */
SCENARIO(restores_masks)
{
    sigjmp_buf start;
    signal(SIGURG, handler);
    if (!sigsetjmp(start, 1)) {
        block_all();
        run_threads(1, unblock_like_go, NULL);
        raise(SIGURG);
        CHECK(handled == 1);
        siglongjmp(start, 1);
    }
    CHECK(handled == 2);
    raise(SIGURG);
    CHECK(handled == 3);
    job();
}

/* Its handler has no SA_RESTART, so the signal ends a read. */
SCENARIO(interrupts_itself)
{
    int ends[2];
    char byte;
    timer_t timer;
    struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGURG};
    CHECK(sigaction(SIGURG, &(struct sigaction){.sa_handler = handler}, NULL) == 0);
    job();
    CHECK(pipe(ends) == 0 && timer_create(CLOCK_MONOTONIC, &event, &timer) == 0);
    CHECK(timer_settime(timer, 0, &(struct itimerspec){{0, 10000000}, {0, 10000000}}, NULL) == 0);
    CHECK(read(ends[0], &byte, 1) < 0 && errno == EINTR);
}

SCENARIO(never_uses_its_alternate_stack)
{
    static char stack[16 * 1024], untouched[sizeof stack];
    CHECK(sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL) == 0);
    job();
    CHECK(memcmp(stack, untouched, sizeof stack) == 0);
}

/* Signals land all over the hook's two paths. Prints how many there were. */
SCENARIO(calls_from_handlers)
{
    signal(SIGALRM, handler);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 50}, {0, 50}}, NULL);
    REPEAT (20)
        take_every_arc();
    setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL);
    job();
    printf("%ld\n", handled);
}

static COUNTED void growing_handler(int signal)
{
    (void)signal;
    nodes[handled % NODES]((int)(handled / NODES % NODES));
    nodes[0](0);
    handled++;
}

/* The handler adds arcs, and shares one, while the code under it is counting. Prints the number
 * of calls made to all nodes. */
SCENARIO(shares_arcs_with_handlers)
{
    long calls = 0;
    signal(SIGALRM, growing_handler);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 50}, {0, 50}}, NULL);
    for (; handled < 5000; calls += 2)
        nodes[0](0);
    setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL);
    job();
    printf("%ld\n", calls + 4 * handled);
}

static COUNTED void working_handler(int signal)
{
    (void)signal;
    job();
}

SCENARIO(works_on_an_alternate_stack)
{
    static char stack[64 * 1024];
    CHECK(sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL) == 0);
    struct sigaction action = {.sa_handler = working_handler, .sa_flags = SA_ONSTACK};
    CHECK(sigaction(SIGUSR1, &action, NULL) == 0);
    raise(SIGUSR1);
}
