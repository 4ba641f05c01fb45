/* Rewrites one byte of each call, and remembers it. Pages stay executable throughout. Plugins are
 * left alone, since another might be in their place by the time the byte is put back. */
#include "mcount/count/silence.h"

#include "mcount/arch/port.h"
#include "mcount/base/sys.h"
#include "mcount/image/patch.h"
#include "mcount/image/permanent.h"
#include "mcount/state.h"

/* Each may split a mapping, and a process can have about 65,000. */
#define MOST_SITES 4096

struct silent_site {
    uint8_t *place;
    uint8_t original;
};

/* To take away write access interrupts the cores that run other threads, so they see the byte. */
static int write_code(uint8_t *place, uint8_t value)
{
    struct patch patch = {0};

    patch_write(&patch, (uintptr_t)place, value, sizeof value);
    return patch_end(&patch);
}

bool silence_call(uintptr_t return_address)
{
    uint8_t value;
    uint8_t *place = state.kept.silenced.count < MOST_SITES && permanent_find(return_address)
                         ? cpu_silencing_byte(return_address, &value)
                         : NULL;

    if (place && !state.kept.silenced.sites)
        state.kept.silenced.sites = sys_allocate(MOST_SITES * sizeof *state.kept.silenced.sites);
    if (!place || !state.kept.silenced.sites)
        return false;

    /* Noted first, for the sake of a child that another thread forks meanwhile. */
    state.kept.silenced.sites[state.kept.silenced.count] = (struct silent_site){place, *place};
    __atomic_store_n(&state.kept.silenced.count, state.kept.silenced.count + 1, __ATOMIC_RELEASE);
    if (write_code(place, value) == 0)
        return true;
    state.kept.silenced.count--;
    return false;
}

int silence_undo(void)
{
    for (; state.kept.silenced.count > 0; state.kept.silenced.count--) {
        const struct silent_site *site = &state.kept.silenced.sites[state.kept.silenced.count - 1];
        int error = write_code(site->place, site->original);

        if (error)
            return error;
    }
    return 0;
}
