/* Spaces out the attempts at something that keeps failing, such as an allocation. Once it would
 * succeed again, no more attempts are skipped than were made or skipped while it would not. */
#ifndef MCOUNT_BASE_BACKOFF_H
#define MCOUNT_BASE_BACKOFF_H

#include <stdbool.h>
#include <stdint.h>

#define LONGEST_BACKOFF 1023

/* Zeroed to begin with. */
struct backoff {
    uint16_t length, left;
};

/* Whether to make this attempt. If so, tell backoff_note how it went. */
static inline bool backoff_due(struct backoff *backoff)
{
    if (!backoff->left)
        return true;
    backoff->left--;
    return false;
}

/* Returns `succeeded`. */
static inline bool backoff_note(struct backoff *backoff, bool succeeded)
{
    if (succeeded)
        backoff->length = 0;
    else if (backoff->length < LONGEST_BACKOFF)
        backoff->length = (uint16_t)(2 * backoff->length + 1);
    backoff->left = backoff->length / 2;
    return succeeded;
}

#endif
