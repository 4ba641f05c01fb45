/* The runtime's only words to the user. One that cannot be written at once is dropped. Call with
 * the lock held. */
#ifndef MCOUNT_BASE_WARN_H
#define MCOUNT_BASE_WARN_H

#include <stdbool.h>
#include <stddef.h>
#include <sys/stat.h>

struct warnings {
    struct stat first_stderr;
    bool failure_told, loss_told;
};

struct failure {
    const char *subject, *consequence;
    int error;
};

/* What the watcher of waits has to say, since it has no standard error of its own. */
struct untold {
    struct failure failures[2]; /* the first failure, and the first loss */
    size_t count;
};

/* Notes which file standard error is, before the program can put another in its place. */
void warn_start(void);

/* "libgmonx: NAME=VALUE: problem; using the default" */
void warn_setting(const char *name, const char *value, const char *problem);

/* "libgmonx: subject: the error's description; consequence", for the first failure only.
 * An error of 0 has no description. */
void warn_failure(const char *subject, int error, const char *consequence);

/* The same for the first failure that costs the profile itself, whatever was told before. */
void warn_loss(const char *subject, int error, const char *consequence);

/* On a thread of the program's, without the lock: says what the watcher could not. */
void warn_relay(void);

#endif
