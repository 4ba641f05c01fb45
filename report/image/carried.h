/* The names and source lines that a profile carries for one image. */
#ifndef REPORT_IMAGE_CARRIED_H
#define REPORT_IMAGE_CARRIED_H

#include "report/image/image.h"

struct carried;

struct carried *carried_open(const struct profile_image *image);
void carried_close(struct carried *carried);

/* Appends the functions. */
void carried_symbols(const struct carried *carried, struct symbol_table *table);

/* As image_line_at and image_inlined_at. */
bool carried_line_at(struct carried *carried, uint64_t address, struct source_line *source);
struct inlined_call *carried_inlined_at(struct carried *carried, uint64_t address, size_t *count);

#endif
