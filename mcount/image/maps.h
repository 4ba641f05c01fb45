/* The kernel's list of mappings, which knows their absolute paths and takes no lock of the
 * loader's. Fit for a signal handler, with the runtime's lock held. */
#ifndef MCOUNT_IMAGE_MAPS_H
#define MCOUNT_IMAGE_MAPS_H

#include "mcount/image/mapping.h"

/* A path is good until the next call of any of these. */
struct maps_entry {
    struct range range;
    bool executable, has_file;
    uintptr_t file_start; /* where the first byte of the same file is mapped; 0 if it is not */
    const char *path;
};

/* Gives `visit` each mapping, from the lowest, until it returns false. It takes time in proportion
 * to their number; the functions below do not. */
void maps_scan(bool (*visit)(const struct maps_entry *entry, void *context), void *context);

/* The file that is mapped at exactly this range; NULL if none is, or the kernel will not say. */
const char *maps_path(struct range range);

enum page_kind {
    PAGE_UNKNOWN,
    PAGE_ABSENT, /* not in memory */
    PAGE_OF_FILE,
    PAGE_PRIVATE,
};

enum page_kind maps_page(uintptr_t address);

#endif
