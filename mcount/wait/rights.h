/* Keeps the watcher from having rights that the program has given up. Each thread has its own
 * user, groups and capabilities, and libc changes them only in the threads that it knows. */
#ifndef MCOUNT_WAIT_RIGHTS_H
#define MCOUNT_WAIT_RIGHTS_H

#include <stdbool.h>
#include <sys/types.h>

/* From the watcher, with the lock held: takes on that thread's. False if it could not. */
bool rights_follow(pid_t tid);

#endif
