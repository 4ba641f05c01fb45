/* Follows a thread that the program creates from its first instruction to its last. */
#ifndef MCOUNT_WRAP_THREADS_H
#define MCOUNT_WRAP_THREADS_H

#include "mcount/peer.h"

/* At start-up. */
void threads_start(void);

/* Does what pthread_create would, by way of `create`. */
int threads_create(thread_creator *create, pthread_t *id, const pthread_attr_t *attributes,
                   void *(*routine)(void *), void *argument);

#endif
