/* Linked after the runtime, this stands between its dlclose and libc's, so that a program can
 * act at the two moments at which an unload races with other threads. */
#include "testsuite/programs/workload.h"

void (*before_unload)(void);
void (*after_unload)(void);

int dlclose(void *handle)
{
    void (*before)(void) = before_unload;
    void (*after)(void) = after_unload;
    before_unload = after_unload = NULL;
    if (before)
        before();
    int result = FIND(RTLD_NEXT, dlclose)(handle);
    if (after)
        after();
    return result;
}
