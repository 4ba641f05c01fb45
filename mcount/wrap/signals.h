/* Shares the sampling signal with the program. Our handler stays installed and the signal stays
 * unblocked, while the program sees the action and the mask that it asked for, and gets every
 * such signal that our clocks did not send. Fit for a signal handler. */
#ifndef MCOUNT_WRAP_SIGNALS_H
#define MCOUNT_WRAP_SIGNALS_H

#include <signal.h>
#include <stdbool.h>

/* libc's sigaction, under its other name. */
int libc_sigaction(int number, const struct sigaction *action,
                   struct sigaction *old) __asm__("__sigaction");

/* At start-up. */
void signals_start(void);

void signals_handle(int number, siginfo_t *info, void *context);

/* Does what sigaction would, if this is the sampling signal; else returns false. */
bool signals_take_action(int number, const struct sigaction *action, struct sigaction *old);

/* Does what pthread_sigmask would. */
int signals_set_mask(int how, const sigset_t *set, sigset_t *old);

#endif
