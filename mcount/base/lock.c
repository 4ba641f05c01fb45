/* A futex lock: waiters sleep, so that a real-time thread cannot starve the holder. */
#include "mcount/base/lock.h"

#include "mcount/base/sys.h"
#include "mcount/state.h"

#include <linux/futex.h>
#include <stdatomic.h>

enum {
    FREE,
    HELD,
    CONTENDED
};

void lock_acquire(void)
{
    int expected = FREE;

    if (atomic_compare_exchange_strong(&state.lock, &expected, HELD))
        return;
    while (atomic_exchange(&state.lock, CONTENDED) != FREE)
        SYS(futex, &state.lock, FUTEX_WAIT_PRIVATE, CONTENDED);
}

void lock_release(void)
{
    if (atomic_exchange(&state.lock, FREE) == CONTENDED)
        SYS(futex, &state.lock, FUTEX_WAKE_PRIVATE, 1);
}
