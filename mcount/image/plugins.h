/* The images that come and go. Nothing is trusted for longer than it is in use: each lookup
 * checks that the image found last time is still the one at that address.
 *
 * Call with the lock held, the recording open, and an address in code that cannot be unloaded
 * meanwhile because this thread is inside it. */
#ifndef MCOUNT_IMAGE_PLUGINS_H
#define MCOUNT_IMAGE_PLUGINS_H

#include "mcount/image/mapping.h"

enum lookup_purpose {
    LOOKUP_SAMPLE, /* may overlook an image that the loader is still relocating */
    LOOKUP_CALLER,
    LOOKUP_CALLEE,
};

/* False if no image holds the address; `mapping` then has a range known to hold none. */
bool plugins_find(uintptr_t address, enum lookup_purpose purpose, struct mapping *mapping);

/* In a forked child. */
void plugins_forget(void);

#endif
