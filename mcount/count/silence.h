/* GMONX_REWRITE: during a pause, turns the program's calls of the hook into no-ops.
 * Call with the lock held. Fit for a signal handler. */
#ifndef MCOUNT_COUNT_SILENCE_H
#define MCOUNT_COUNT_SILENCE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct silenced {
    struct silent_site *sites; /* mapped when the first is silenced */
    size_t count;
};

/* Silences the call of the hook that returns there. False if it cannot. */
bool silence_call(uintptr_t return_address);

/* Restores every call, for all threads by the time it returns. Gives 0, or the errno that left
 * some silent. */
int silence_undo(void);

#endif
