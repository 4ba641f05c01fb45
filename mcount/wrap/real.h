/* Finds the function that a wrapper stands in front of. It takes the loader's lock, and does not
 * work in a static link. */
#ifndef MCOUNT_WRAP_REAL_H
#define MCOUNT_WRAP_REAL_H

#include <dlfcn.h>
#include <stddef.h>

/* One archive serves static and dynamic links. In a static one these inner names of libc's are
 * defined, and in a dynamic one they are null. */
#ifdef GMONX_SHARED
#define INNER(name) NULL
#else
#if __GLIBC_PREREQ(2, 34)
extern char inner_pthread_create[] __asm__("__pthread_create") __attribute__((weak));
#else
extern char inner_pthread_create[] __asm__("__pthread_create_2_1") __attribute__((weak));
#endif
extern char inner_dlclose[] __asm__("__dlclose") __attribute__((weak));
#define INNER(name) inner_##name
#endif

/* If libc comes before us in the search order, there is no next definition. */
static inline void *real_function(const char *name)
{
    void *function = dlsym(RTLD_NEXT, name);

    if (!function && dlerror())
        function = dlsym(RTLD_DEFAULT, name);
    return function;
}

#endif
