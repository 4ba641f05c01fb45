/* /proc/self/maps, which knows every mapping's absolute path and takes no lock of the loader's.
 * Fit for a signal handler, with the runtime's lock held. */
#ifndef MCOUNT_IMAGE_MAPS_H
#define MCOUNT_IMAGE_MAPS_H

#include "mcount/image/mapping.h"

struct maps_entry {
    struct range range;
    uintptr_t file_start; /* where the first byte of the same file is mapped; 0 if it is not */
    const char *path;     /* good until the next call */
};

bool maps_find(uintptr_t address, struct maps_entry *entry);

#endif
