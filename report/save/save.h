/* Writes a profile back out in the multi-image format, with the names that it needs. */
#ifndef REPORT_SAVE_SAVE_H
#define REPORT_SAVE_SAVE_H

#include "report/image/image.h"

#include <stdio.h>

/* --format=profile. Time stays apart by thread only if the profile was loaded with keep_samples. */
bool profile_save(FILE *out, const struct profile *profile, struct image_set *images,
                  struct diagnostics *diagnostics);

#endif
