/* Writes a profile back out in the multi-image format, with the names that it needs. */
#ifndef REPORT_SAVE_SAVE_H
#define REPORT_SAVE_SAVE_H

#include "report/save/names.h"

#include <stdio.h>

/* --format=profile. It keeps as much detail as the profile was loaded with. */
bool profile_save(FILE *out, const struct profile *profile, struct image_set *images,
                  struct diagnostics *diagnostics);

struct name_source {
    /* Asked only about images in which the profile has addresses. */
    struct names *(*names_of)(void *context, uint32_t image);
    void *context;
    bool frugal; /* read source lines only for images with counted calls */
};

/* The same, for a caller that shares names among profiles. Returns 0, or a write's errno. */
int profile_save_named(int fd, const struct profile *profile, const struct name_source *source);

/* Fails if the profile's histograms cannot be expressed in nanoseconds. */
bool profile_check_time(const struct profile *profile, struct diagnostics *diagnostics);

#endif
