/* Looks through the signal handlers for the active runtime's mark. */
#include "mcount/peer.h"

#include "mcount/base/sys.h"

struct mark {
    uint64_t magic;
    int64_t to_calls; /* from the mark */
};

uintptr_t kernel_handler(int number)
{
    uintptr_t action[4] = {0}; /* the kernel's struct sigaction, which starts with the handler */

    SYS(rt_sigaction, number, NULL, action, sizeof(uint64_t));
    return action[0];
}

const struct runtime_calls *peer_find(void)
{
    for (int number = 1; number < NSIG; number++) {
        uintptr_t address = kernel_handler(number) - sizeof(struct mark);
        const struct mark *mark = (const struct mark *)address;

        if (address % PEER_ALIGNMENT == 0 && sys_readable(address, sizeof *mark) &&
            mark->magic == PEER_MAGIC)
            return (const struct runtime_calls *)(address + (uintptr_t)mark->to_calls);
    }
    return NULL;
}

size_t peer_size(const struct runtime_calls *calls)
{
    const struct sized_calls *sized = (const struct sized_calls *)((uintptr_t)calls - PEER_CALLS);

    if (sys_readable((uintptr_t)sized, PEER_CALLS) && sized->magic == PEER_SIZE_MAGIC)
        return sized->size;
    return offsetof(struct runtime_calls, exec_failed);
}
