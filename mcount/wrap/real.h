/* Finds the function that a wrapper stands in front of. It takes the loader's lock, and does not
 * work in a static link. */
#ifndef MCOUNT_WRAP_REAL_H
#define MCOUNT_WRAP_REAL_H

#include <dlfcn.h>

/* If libc comes before us in the search order, there is no next definition. */
static inline void *real_function(const char *name)
{
    void *function = dlsym(RTLD_NEXT, name);

    if (!function && dlerror())
        function = dlsym(RTLD_DEFAULT, name);
    return function;
}

#endif
