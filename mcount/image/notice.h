/* Nothing says beforehand which plugins a dlclose will unload, if any. But the compiler's start
 * files have each call __cxa_finalize as it goes, so one whose call reaches us gives notice, and
 * its arcs can stay cached through the unloads of all others. */
#ifndef MCOUNT_IMAGE_NOTICE_H
#define MCOUNT_IMAGE_NOTICE_H

#include "mcount/image/elf.h"

struct finalizers {
    uintptr_t own, real;
};

enum notice {
    NOTICE_NEVER,
    NOTICE_NOT_YET,    /* it is still being relocated, or we are still starting */
    NOTICE_REDIRECTED, /* from now on; it may have made the call already */
    NOTICE_LIKELY,     /* unless it is still being loaded, and that fails */
    NOTICE_CERTAIN,
};

/* Once: our __cxa_finalize, and the one that it stands in front of. */
void notice_start(uintptr_t own, uintptr_t real);

/* Finds where the plugin's call goes, and redirects it to ours if it goes to the real one. With the
 * lock held, from a thread that is inside the plugin. Fit for a signal handler. */
enum notice notice_arrange(const struct loaded_elf *elf);

#endif
