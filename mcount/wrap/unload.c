/* The wrappers through which we hear of unloads. dlopen has none: it looks at its caller to find
 * RUNPATH and $ORIGIN. */
#include "mcount/base/lock.h"
#include "mcount/exports.h"
#include "mcount/image/notice.h"
#include "mcount/image/registry.h"
#include "mcount/process.h"
#include "mcount/wrap/real.h"

static struct {
    void *dlclose, *finalize;
} real;

static void finalize_library(void *handle);

/* Done early, because a forked child may not take the loader's lock. */
static __attribute__((constructor(101))) void find_real_functions(void)
{
    if (real.dlclose)
        return;
    real.finalize = INNER(pthread_create) ? NULL : real_function("__cxa_finalize");
    notice_start((uintptr_t)finalize_library, (uintptr_t)real.finalize);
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

/* Every library calls this as it goes, so it also tells of unloads that bypass dlclose's wrapper.
 */
static void finalize_library(void *handle)
{
    struct guard guard;

    find_real_functions();
    ((void (*)(void *))real.finalize)(handle);
    if (!process_enter(&guard)) {
        process_calls()->announce(IMAGES_CHANGED);
        return;
    }
    lock_acquire();
    registry_finalized((uintptr_t)__builtin_return_address(0) - 1);
    lock_release();
    guard_leave(&guard);
}

/* In a static link, the archive would displace libc's definition and have no way to reach it. It
 * has plugins call this one all the same: see image/notice.h. */
#ifdef GMONX_SHARED
EXPORT_OVER_LIBC(__cxa_finalize, finalize_library);
#endif
