/* The wrappers through which we hear of unloads. dlopen has none: it looks at its caller to find
 * RUNPATH and $ORIGIN. */
#include "mcount/exports.h"
#include "mcount/process.h"
#include "mcount/wrap/real.h"

static struct {
    void *dlclose, *finalize;
} real;

/* Done early, because a forked child may not take the loader's lock. */
static __attribute__((constructor(101))) void find_real_functions(void)
{
    if (real.dlclose)
        return;
#ifdef GMONX_SHARED
    real.finalize = real_function("__cxa_finalize");
#endif
    real.dlclose = INNER(pthread_create) ? INNER(dlclose) : real_function("dlclose");
}

static int close_library(void *handle)
{
    const struct runtime_calls *runtime = process_calls();

    find_real_functions();
    runtime->announce(IMAGES_UNLOAD_BEGINS);

    int result = real.dlclose ? ((__typeof__(dlclose) *)real.dlclose)(handle) : -1;

    runtime->announce(IMAGES_UNLOAD_ENDS);
    return result;
}
EXPORT_OVER_LIBC(dlclose, close_library);
EXPORT_AS_LIBC(dlclose, merged, close_library, "GLIBC_2.34");

/* In a static link, the archive would displace libc's definition and have no way to reach it. */
#ifdef GMONX_SHARED

/* Every library calls this as it goes, so it tells of unloads that bypass dlclose's wrapper. */
static void finalize_library(void *handle)
{
    find_real_functions();
    ((void (*)(void *))real.finalize)(handle);
    process_calls()->announce(IMAGES_CHANGED);
}
EXPORT_OVER_LIBC(__cxa_finalize, finalize_library);

#endif
