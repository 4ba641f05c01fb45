/* Copies of this plugin under different file names have the same code at the same offsets, so
 * only the runtime's knowledge of which is loaded tells their calls apart. */
#ifndef TESTSUITE_PLUGIN_H
#define TESTSUITE_PLUGIN_H

#include "testsuite/programs/workload.h"

/* Calls the static function `step` so many times. */
void plugin_run(long steps);
void plugin_burn(double seconds);

/* Has the plugin's destructor call `action`. */
void plugin_on_unload(void (*action)(void));

/* The plugin's own call of dlclose, which RTLD_DEEPBIND binds straight to libc. */
int plugin_close(void *handle);

#endif
