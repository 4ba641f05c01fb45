/* See plugin.h. */
#include "testsuite/programs/plugins/plugin.h"

#define FOUR_TIMES(call) call, call, call, call

/* Weak, for a plugin that is linked without the start files. */
extern void *__dso_handle __attribute__((weak, visibility("hidden")));
int __cxa_atexit(void (*function)(void), void *argument, void *handle);

static void (*unload_action)(void), (*last_action)(void);

static LEAF(step);
static LEAF(set_up);
static LEAF(tear_down);
BURNER(plugin_burn);

COUNTED void plugin_run(long steps)
{
    REPEAT (steps)
        step();
}

COUNTED void plugin_fan_out(void)
{
    FOUR_TIMES((FOUR_TIMES((FOUR_TIMES(step())))));
}

COUNTED void plugin_call(void (*function)(void))
{
    function();
}

void plugin_on_unload(void (*action)(void))
{
    unload_action = action;
}

void plugin_on_finalize(void (*action)(void))
{
    CHECK(__cxa_atexit(action, NULL, &__dso_handle) == 0);
}

void plugin_after_finalize(void (*action)(void))
{
    last_action = action;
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

__attribute__((destructor(101))) static UNCOUNTED void last_destructor(void)
{
    if (last_action)
        last_action();
}
