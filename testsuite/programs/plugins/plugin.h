/* Copies of this plugin under different file names have the same code at the same offsets, so
 * only the runtime's knowledge of which is loaded tells their calls apart. */
#ifndef TESTSUITE_PLUGIN_H
#define TESTSUITE_PLUGIN_H

#include "testsuite/programs/workload.h"

/* Calls the static function `step` so many times. */
void plugin_run(long steps);
void plugin_burn(double seconds);

/* Calls it once from each of 64 places. */
void plugin_fan_out(void);

void plugin_call(void (*function)(void));

/* Have `action` called as the plugin goes: by a destructor that runs before its __cxa_finalize,
 * from inside that, or by one that runs after it. */
void plugin_on_unload(void (*action)(void));
void plugin_on_finalize(void (*action)(void));
void plugin_after_finalize(void (*action)(void));

/* The plugin's own call of dlclose, which RTLD_DEEPBIND binds straight to libc. */
int plugin_close(void *handle);

#endif
