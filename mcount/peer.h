/* A process may hold several copies of the runtime: the archive in the executable, the shared
 * library in a plugin, more in other namespaces. The first to start is the active one, and the
 * others, like the audit hook, reach it through this table.
 *
 * They find it through the one thing that all namespaces share, the kernel's table of signal
 * handlers: the active copy's handler has a mark before it. Copies of different releases may
 * meet, so the table only ever grows at its end. */
#ifndef MCOUNT_PEER_H
#define MCOUNT_PEER_H

#define PEER_MAGIC 0x3178786e6f6d67f4
#define PEER_ALIGNMENT 64

/* Offsets into struct detours. */
#define DETOUR_MCOUNT 0
#define DETOUR_FENTRY 8

#ifndef __ASSEMBLER__

#include "mcount/image/news.h"

#include <pthread.h>
#include <signal.h>
#include <stddef.h>

/* Where the hooks go while the gate is unset; nowhere before start-up. */
struct detours {
    void (*mcount)(void);
    void (*fentry)(void);
};

_Static_assert(offsetof(struct detours, mcount) == DETOUR_MCOUNT &&
                   offsetof(struct detours, fentry) == DETOUR_FENTRY,
               "the hooks' offsets are stale");

typedef int thread_creator(pthread_t *id, const pthread_attr_t *attributes,
                           void *(*routine)(void *), void *argument);

/* But for sampling_signal, those that return int give 0 or an errno. */
struct runtime_calls {
    struct detours hooks;
    void (*announce)(enum image_news news);
    int (*create_thread)(thread_creator *create, pthread_t *id, const pthread_attr_t *attributes,
                         void *(*routine)(void *), void *argument);
    int (*sampling_signal)(void);
    int (*set_action)(int number, const struct sigaction *action, struct sigaction *old);
    int (*set_mask)(int how, const sigset_t *set, sigset_t *old);
    void (*set_paused)(bool paused);
    void (*reset)(void);
    int (*snapshot)(const char *path);
    int (*add_segment)(const void *start, size_t size, const char *name, uint64_t *bins,
                       size_t bin_size);
    int (*remove_segment)(const void *start);
    void (*finish)(uintptr_t return_address);
    bool (*restart)(void);
    void (*prepare_exec)(void);
};

/* The active copy's table, or NULL if none has started. It needs no libc. */
const struct runtime_calls *peer_find(void);

/* The handler that the kernel has for a signal. */
uintptr_t kernel_handler(int number);

#endif
#endif
