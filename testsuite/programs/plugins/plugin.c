/* See plugin.h. */
#include "testsuite/programs/plugins/plugin.h"

static void (*unload_action)(void);

static LEAF(step);
static LEAF(set_up);
static LEAF(tear_down);
BURNER(plugin_burn);

COUNTED void plugin_run(long steps)
{
    REPEAT (steps)
        step();
}

void plugin_on_unload(void (*action)(void))
{
    unload_action = action;
}

int plugin_close(void *handle)
{
    return dlclose(handle);
}

__attribute__((constructor)) static COUNTED void constructor(void)
{
    set_up();
}

__attribute__((destructor)) static COUNTED void destructor(void)
{
    tear_down();
    if (unload_action)
        unload_action();
}
