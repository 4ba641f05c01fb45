/* A futex lock: waiters sleep, so that a real-time thread cannot starve the holder. */
#include "mcount/base/lock.h"

#include "mcount/base/sys.h"

#include <linux/futex.h>
#include <stdatomic.h>

enum {
    FREE,
    HELD,
    CONTENDED
};

static atomic_int state;

void lock_acquire(void)
{
    int expected = FREE;

    if (atomic_compare_exchange_strong(&state, &expected, HELD))
        return;
    while (atomic_exchange(&state, CONTENDED) != FREE)
        SYS(futex, &state, FUTEX_WAIT_PRIVATE, CONTENDED);
}

void lock_release(void)
{
    if (atomic_exchange(&state, FREE) == CONTENDED)
        SYS(futex, &state, FUTEX_WAKE_PRIVATE, 1);
}

void lock_forget(void)
{
    state = FREE;
}
