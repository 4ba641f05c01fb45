/* Programs that leave functions, threads and the process by unusual doors. */
#include <limits.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/time.h>
#include <ucontext.h>

#include "testsuite/programs/harm/job.h"
#include "testsuite/programs/limits/many_arcs.h"

static sigjmp_buf landing;

static COUNTED void jump_from(int depth)
{
    if (depth > 0)
        jump_from(depth - 1);
    else if (depth == 0)
        siglongjmp(landing, 1);
}

SCENARIO(jumps)
{
    REPEAT (100000)
        if (!sigsetjmp(landing, 0))
            jump_from(9);
    job();
}

static void jump_out(int signal)
{
    siglongjmp(landing, signal);
}

/* A timeout abandons whatever was running, the runtime's code included. */
SCENARIO(jumps_out_of_handlers)
{
    signal(SIGALRM, jump_out);
    REPEAT (1000) {
        if (!sigsetjmp(landing, 1)) {
            setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = 100}, NULL);
            for (;;)
                take_every_arc();
        }
    }
    job();
}

static ucontext_t scheduler, coroutine;

static COUNTED void yield(void)
{
    swapcontext(&coroutine, &scheduler);
}

static COUNTED void coroutine_body(void)
{
    REPEAT (100000)
        yield();
    job();
}

SCENARIO(switches_contexts)
{
    static char stack[32 * 1024];
    getcontext(&coroutine);
    coroutine.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
    coroutine.uc_link = &scheduler;
    makecontext(&coroutine, coroutine_body, 0);
    REPEAT (100001)
        swapcontext(&scheduler, &coroutine);
}

static COUNTED void clean_up(void *cleaned)
{
    ++*(int *)cleaned;
}

/* The cancellation is pending throughout, and must wait for the thread's own point. */
static COUNTED void *cancelled_later(void *cleaned)
{
    pthread_cancel(pthread_self());
    take_every_arc();
    job();
    pthread_cleanup_push(clean_up, cleaned);
    pthread_testcancel();
    pthread_cleanup_pop(0);
    return NULL;
}

SCENARIO(cancels)
{
    int cleaned = 0;
    CHECK(join_thread(start_thread(cancelled_later, &cleaned)) == PTHREAD_CANCELED);
    CHECK(cleaned == 1);
}

static COUNTED void *cancelled_anywhere(void *unused)
{
    pthread_setcanceltype(PTHREAD_CANCEL_ASYNCHRONOUS, NULL);
    for (;;)
        take_every_arc();
    return unused;
}

SCENARIO(cancels_asynchronously)
{
    REPEAT (100) {
        pthread_t thread = start_thread(cancelled_anywhere, NULL);
        usleep(20 * repeated);
        pthread_cancel(thread);
        CHECK(join_thread(thread) == PTHREAD_CANCELED);
    }
    job();
}

static COUNTED void *cramped(void *unused)
{
    char in_use[3 * 1024];
    explicit_bzero(in_use, sizeof in_use);
    take_every_arc();
    job();
    return unused;
}

SCENARIO(uses_a_minimal_stack)
{
    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes);
    CHECK(pthread_attr_setstacksize(&attributes, PTHREAD_STACK_MIN) == 0);
    CHECK(pthread_create(&thread, &attributes, cramped, NULL) == 0);
    join_thread(thread);
}

static LEAF(late_leaf);
static pthread_key_t key;

/* Sets its key again, so that it runs in every round of destructors, the last included. */
static COUNTED void key_destructor(void *value)
{
    late_leaf();
    pthread_setspecific(key, value);
}

static COUNTED void *set_key(void *unused)
{
    pthread_setspecific(key, &key);
    return unused;
}

SCENARIO(calls_from_key_destructors)
{
    CHECK(pthread_key_create(&key, key_destructor) == 0);
    REPEAT (25)
        run_threads(4, set_key, NULL);
    job();
}

static COUNTED void exit_handler(void)
{
    job();
}

SCENARIO(calls_from_atexit)
{
    atexit(exit_handler);
}

__attribute__((destructor)) static COUNTED void destructor(void)
{
    late_leaf();
}

static COUNTED void *count_forever(void *unused)
{
    for (;;)
        take_every_arc();
    return unused;
}

static COUNTED void *do_nothing(void *unused)
{
    return unused;
}

static COUNTED void *start_threads_forever(void *unused)
{
    for (;;)
        run_threads(2, do_nothing, NULL);
    return unused;
}

SCENARIO(exits_under_running_threads)
{
    job();
    start_thread(count_forever, NULL);
    start_thread(count_forever, NULL);
    start_thread(start_threads_forever, NULL);
    usleep(3000);
}
