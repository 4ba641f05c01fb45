/* The profile's thread records. Their number is bounded: past a limit, threads share a record by
 * name. Call with the lock held and the recording open. */
#ifndef MCOUNT_SAMPLE_LEDGER_H
#define MCOUNT_SAMPLE_LEDGER_H

#include "gmonfmt/format.h"
#include "mcount/base/map.h"

#include <sys/types.h>

#define THREADS_LISTED 1024
#define NAMES_LISTED 1024

struct ledger {
    uint32_t count;
    struct map by_name; /* to a number */
    struct gmonfmt_thread *records[1 + THREADS_LISTED + NAMES_LISTED + 1];
};

struct account {
    struct gmonfmt_thread *record; /* NULL until something is booked */
    uint32_t number;
    uint64_t booked_ns;    /* the thread's CPU time up to here is in a record */
    uint64_t booked_at_ns; /* and its life, up to this time on the monotonic clock */
};

/* Brings the calling thread's name, CPU time and lifetime up to date. Without memory, `record`
 * stays NULL.
 */
void ledger_book(struct account *account, uint64_t now_ns, uint64_t wall_ns);

/* The same from any thread, for the one with this ID and NUL-padded name. */
void ledger_book_other(struct account *account, pid_t tid, const char *name, uint64_t now_ns,
                       uint64_t wall_ns);

#endif
