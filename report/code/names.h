/* The names of images and functions. code.h declares what others may ask. */
#ifndef REPORT_CODE_NAMES_H
#define REPORT_CODE_NAMES_H

#include "report/code/code.h"

/* A label for each image that no other has. The caller frees them and the array. */
char **label_images(const struct profile *profile);

struct name_cache *name_cache_create(const struct code *code);
void name_cache_free(struct name_cache *names);

#endif
