/* A sealed copy of the profile so far. It is made in memory, so that neither the lock nor the
 * program's signals are held while the file system takes its time. */
#ifndef MCOUNT_STORE_SNAPSHOT_H
#define MCOUNT_STORE_SNAPSHOT_H

/* With the lock held. Returns the copy's descriptor, or a negative errno. */
int snapshot_take(void);

/* Outside any guard. Closes `copy`, and returns 0 or an errno. */
int snapshot_write(int copy, const char *path);

#endif
