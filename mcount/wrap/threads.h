/* Follows a thread that the program creates from its first instruction to its last. */
#ifndef MCOUNT_WRAP_THREADS_H
#define MCOUNT_WRAP_THREADS_H

#include "mcount/peer.h"

/* The key whose destructor tells that a thread is ending. */
struct ending_key {
    pthread_key_t key;
    bool exists;
    bool suits_any_thread; /* it can be set from a hook, in a thread that our wrapper never saw */
};

/* At start-up. A second libc in the process hands out the first one's keys again. */
void threads_start(bool with_first_libc);

/* Inside a guard: arranges to hear of the end of a thread that was found running. */
void threads_adopt(void);

/* Does what pthread_create would, by way of `create`. */
int threads_create(thread_creator *create, pthread_t *id, const pthread_attr_t *attributes,
                   void *(*routine)(void *), void *argument);

#endif
