/* The runtime's one lock. It is only taken with every signal blocked (see guard.h), and its
 * holder takes no other lock, so a signal handler may take it too. The holder waits for
 * nothing but the file system, and only to create, extend or seal the profile. */
#ifndef MCOUNT_BASE_LOCK_H
#define MCOUNT_BASE_LOCK_H

void lock_acquire(void);
void lock_release(void);

#endif
