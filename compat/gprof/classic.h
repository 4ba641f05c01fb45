/* gprof's own file formats: GNU's tagged one, old BSD and 4.4BSD. */
#ifndef COMPAT_GPROF_CLASSIC_H
#define COMPAT_GPROF_CLASSIC_H

#include "report/image/image.h"
#include "report/load/load.h"
#include "report/model/model.h"

/* -O's argument, of which only the first character counts. */
bool classic_format_parse(const char *name, enum classic_format *format,
                          struct diagnostics *diagnostics);

classic_reader classic_read;

/* --format=gmon. `name` is an image's path or the end of it; NULL means the executable. */
bool classic_write_image(FILE *out, const struct profile *profile, struct image_set *images,
                         const char *name, enum classic_format format,
                         struct diagnostics *diagnostics);

/* -s: replaces ./gmon.sum whole or not at all. It is classic if every input was, and then under
 * GNU's policy takes its arcs from `model`, which may be NULL; otherwise call sites stay apart. */
bool sum_write(const struct profile *profile, struct image_set *images, const struct model *model,
               enum classic_format format, struct diagnostics *diagnostics);

#endif
