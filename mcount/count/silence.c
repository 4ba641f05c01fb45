/* Rewrites one byte of each call, and remembers it. Pages stay executable throughout. Plugins are
 * left alone, since another might be in their place by the time the byte is put back. */
#include "mcount/count/silence.h"

#include "mcount/arch/port.h"
#include "mcount/base/sys.h"
#include "mcount/image/permanent.h"

#include <sys/mman.h>

/* Each may split a mapping, and a process can have about 65,000. */
#define MOST_SITES 4096

/* A forked child inherits these with the code. */
static struct {
    size_t count;
    struct site {
        uint8_t *place;
        uint8_t original;
    } sites[MOST_SITES];
} silenced;

/* To take away write access interrupts the cores that run other threads, so they see the byte. */
static int write_code(uint8_t *place, uint8_t value)
{
    uintptr_t page = (uintptr_t)place & -(uintptr_t)CPU_LARGEST_PAGE;
    long result = SYS(mprotect, page, 1, PROT_READ | PROT_WRITE | PROT_EXEC);

    if (result == 0) {
        __atomic_store_n(place, value, __ATOMIC_SEQ_CST);
        SYS(mprotect, page, 1, PROT_READ | PROT_EXEC);
    }
    return (int)-result;
}

bool silence_call(uintptr_t return_address)
{
    uint8_t value;
    uint8_t *place = silenced.count < MOST_SITES && permanent_find(return_address)
                         ? cpu_silencing_byte(return_address, &value)
                         : NULL;

    if (!place)
        return false;

    /* Noted first, for the sake of a child that another thread forks meanwhile. */
    silenced.sites[silenced.count] = (struct site){place, *place};
    __atomic_store_n(&silenced.count, silenced.count + 1, __ATOMIC_RELEASE);
    if (write_code(place, value) == 0)
        return true;
    silenced.count--;
    return false;
}

int silence_undo(void)
{
    for (; silenced.count > 0; silenced.count--) {
        const struct site *site = &silenced.sites[silenced.count - 1];
        int error = write_code(site->place, site->original);

        if (error)
            return error;
    }
    return 0;
}
