/* The runtime's one lock. It is only taken with every signal blocked (see guard.h), and its
 * holder takes no other lock, so a signal handler may take it too. The holder may wait for the
 * kernel, to write the profile or a warning. */
#ifndef MCOUNT_BASE_LOCK_H
#define MCOUNT_BASE_LOCK_H

void lock_acquire(void);
void lock_release(void);

#endif
