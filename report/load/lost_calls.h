/* Finds the calls that a profile lacks because of how the program was built. */
#ifndef REPORT_LOAD_LOST_CALLS_H
#define REPORT_LOAD_LOST_CALLS_H

#include "report/image/object.h"

/* For libgmonx's profiles: one warning for each image that should have counts and has none. */
void warn_of_lost_calls(struct image_set *images, const struct profile *profile,
                        struct diagnostics *diagnostics);

/* For classic ones: warns if glibc wrote the profile of a program that was meant for libgmonx. */
void warn_of_glibc_runtime(const struct profile *profile, const struct object *executable,
                           struct diagnostics *diagnostics);

#endif
