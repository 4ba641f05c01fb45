/* Passes over everything in the arena. Call with the lock held; other threads may go on
 * counting meanwhile. */
#ifndef MCOUNT_STORE_CONTENTS_H
#define MCOUNT_STORE_CONTENTS_H

#include "gmonfmt/format.h"

/* Writes a compact, sealed copy that ends as `ending` says. Returns 0 or an errno. */
int contents_seal(int fd, enum gmonfmt_ending ending);

uint64_t contents_calls(void);

/* Sets calls and times back to zero. */
void contents_discard(void);

/* Adds to the record's losses what is in memory only. */
void contents_count_spilled(struct gmonfmt_process *process);

#endif
