/* The names of images and functions. code.h declares what others may ask. */
#ifndef REPORT_CODE_NAMES_H
#define REPORT_CODE_NAMES_H

#include "report/code/code.h"

/* A label for each image that no other has. The caller frees them and the array. */
char **label_images(const struct profile *profile);

/* As openmp_region, but NULL too if the parent cannot be found. */
char *region_of(const struct code *code, uint32_t function, char **parent);

/* function_source_name for another symbol of the function's. To be freed. */
char *symbol_source_name(const struct code *code, uint32_t function, const char *symbol);

struct name_cache *name_cache_create(const struct code *code);
void name_cache_free(struct name_cache *names);

#endif
