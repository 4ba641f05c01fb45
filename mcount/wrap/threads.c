/* Attaches a new thread before its routine runs, and books its time when it ends. */
#include "mcount/wrap/threads.h"

#include "mcount/base/lock.h"
#include "mcount/process.h"
#include "mcount/thread.h"
#include "mcount/wrap/signals.h"

static pthread_key_t ending_key;
static bool has_key;

static void thread_ends(void *unused)
{
    struct guard guard;

    (void)unused;
    if (!process_enter(&guard))
        return;
    if (guest.thread && process_record()) {
        lock_acquire();
        sampler_settle(&guest.thread->sampler, true);
        lock_release();
    }
    if (guest.thread)
        thread_watch(guest.thread);
    guard_leave(&guard);
}

void threads_start(void)
{
    has_key = pthread_key_create(&ending_key, thread_ends) == 0;
}

static __attribute__((noinline)) void attach(struct thread *thread)
{
    struct guard guard;

    if (!process_enter(&guard))
        return;

    /* A signal handler, or another wrapper built with -pg, may have got here first. */
    if (guest.thread)
        thread_release(thread);
    else
        thread_attach(thread, &guard);
    if (!has_key || pthread_setspecific(ending_key, guest.thread) != 0)
        thread_watch(guest.thread);
    guard_leave(&guard);
}

/* Ends in a tail call, so that the routine's caller is libc's, as it is without us. */
static void *thread_begins(void *reserved)
{
    struct thread *thread = reserved;
    void *(*routine)(void *) = thread->launch.routine;
    void *argument = thread->launch.argument;

    attach(thread);
    return routine(argument);
}

static bool has_small_stack(const pthread_attr_t *attributes)
{
    size_t size;

    return attributes && pthread_attr_getstacksize(attributes, &size) == 0 && size < SMALL_STACK;
}

int threads_create(thread_creator *create, pthread_t *id, const pthread_attr_t *attributes,
                   void *(*routine)(void *), void *argument)
{
    struct thread *thread = NULL;
    struct guard guard;

    /* With two copies of the runtime, one's wrapper may call the other's. */
    if (routine != thread_begins && process_enter(&guard)) {
        thread = thread_reserve();
        if (has_small_stack(attributes))
            signals_use_alternate_stacks();
        guard_leave(&guard);
    }
    if (!thread)
        return create(id, attributes, routine, argument);
    thread->launch =
        (struct launch){routine, argument, has_small_stack(attributes), guest.blocked_set};

    int error = create(id, attributes, thread_begins, thread);

    if (error && process_enter(&guard)) {
        thread_release(thread);
        guard_leave(&guard);
    }
    return error;
}
