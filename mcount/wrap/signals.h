/* Shares the sampling signal with the program. Our handler stays installed and the signal stays
 * unblocked, while the program sees the action and the mask that it asked for, and gets every
 * such signal that our clocks did not send. Fit for a signal handler. */
#ifndef MCOUNT_WRAP_SIGNALS_H
#define MCOUNT_WRAP_SIGNALS_H

#include "mcount/guard.h"

#include <signal.h>

/* At start-up. */
void signals_start(void);

/* For the sake of a thread with a small stack. Inside a guard, without the lock. */
void signals_use_alternate_stacks(void);

void signals_handle(int number, siginfo_t *info, void *context);

/* The sampling signal; 0 before start-up. */
int signals_number(void);

/* These do what sigaction and pthread_sigmask would, and return 0 or an errno. */
int signals_set_action(int number, const struct sigaction *action, struct sigaction *old);
int signals_set_mask(int how, const sigset_t *set, sigset_t *old);

/* Has the guard unblock the signal, if the program has blocked it behind the wrappers' back, as a
 * host does in which they are not in effect. */
void signals_reclaim(struct guard *guard);

#endif
