/* The runtime's state for each thread, and its reuse. Call inside a guard, without the lock. */
#ifndef MCOUNT_THREAD_H
#define MCOUNT_THREAD_H

#include "mcount/count/arcs.h"
#include "mcount/guard.h"
#include "mcount/sample/sampler.h"

/* A thread with a smaller stack than this takes its samples on a stack of ours. */
#define SMALL_STACK ((size_t)64 << 10)

struct thread_pool {
    struct thread *spare;
    struct thread *first_watched, *last_watched;
};

/* How a thread that our wrapper creates is to begin. */
struct launch {
    void *(*routine)(void *);
    void *argument;
    bool small_stack;
    uint64_t blocked_set; /* its creator's */
};

/* Pages that are never touched cost nothing. */
struct thread {
    char signal_stack[2 * SMALL_STACK];
    struct thread *next; /* in the list of spare ones, or of those watched */
    pid_t tid;
    bool watched;
    struct launch launch;
    struct arc_counters counters;
    struct sampler sampler;
};

/* State for a thread that is about to attach, with `launch` zeroed; NULL if there is no memory. */
struct thread *thread_reserve(void);

/* Gives back state that no thread attached to. */
void thread_release(struct thread *thread);

/* Makes it the calling thread's, starts sampling, and has the guard unblock the signal. */
void thread_attach(struct thread *thread, struct guard *guard);

/* Its state is reused once the thread is gone, and not before: destructors that run after ours
 * may still make calls. */
void thread_watch(struct thread *thread);

#endif
