/* A pool of thread states, refilled from threads that the kernel says are gone. */
#include "mcount/thread.h"

#include "mcount/base/lock.h"
#include "mcount/settings.h"
#include "mcount/state.h"

/* Enough, for each thread created, to keep the dead from piling up behind the living. */
#define CHECKS_PER_RESERVATION 4

static void add_watched(struct thread *thread)
{
    thread->next = NULL;
    *(state.threads.first_watched ? &state.threads.last_watched->next
                                  : &state.threads.first_watched) = thread;
    state.threads.last_watched = thread;
}

static void add_spare(struct thread *thread)
{
    thread->next = state.threads.spare;
    state.threads.spare = thread;
}

static void reap(void)
{
    for (int i = 0; i < CHECKS_PER_RESERVATION && state.threads.first_watched; i++) {
        struct thread *thread = state.threads.first_watched;

        state.threads.first_watched = thread->next;
        if (SYS(tgkill, SYS(getpid), thread->tid, 0) == -ESRCH) {
            clock_stop(&thread->sampler.clock);
            add_spare(thread);
        } else {
            add_watched(thread);
            if (state.threads.first_watched == thread)
                return;
        }
    }
}

struct thread *thread_reserve(void)
{
    lock_acquire();
    reap();

    struct thread *thread = state.threads.spare;

    if (thread)
        state.threads.spare = thread->next;
    lock_release();
    if (!thread)
        thread = sys_allocate(sizeof *thread);
    if (thread) {
        thread->watched = false;
        thread->launch = (struct launch){0};
    }
    return thread;
}

void thread_release(struct thread *thread)
{
    lock_acquire();
    add_spare(thread);
    lock_release();
}

void thread_attach(struct thread *thread, struct guard *guard)
{
    stack_t stack = {.ss_sp = thread->signal_stack, .ss_size = sizeof thread->signal_stack};

    guest.thread = thread;
    guest.blocked_set |= thread->launch.blocked_set;
    if (guard->mask & SIGNAL_BIT(settings.signal))
        guest.blocked_set = guard->mask;
    guard->mask &= ~SIGNAL_BIT(settings.signal);
    thread->tid = (pid_t)SYS(gettid);
    if (thread->launch.small_stack)
        SYS(sigaltstack, &stack, NULL);
    sampler_start(&thread->sampler, (uintptr_t)thread->launch.routine);
}

void thread_watch(struct thread *thread)
{
    lock_acquire();
    if (!thread->watched)
        add_watched(thread);
    thread->watched = true;
    lock_release();
}
