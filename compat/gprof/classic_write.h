/* Encodes records in gprof's file formats. */
#ifndef COMPAT_GPROF_CLASSIC_WRITE_H
#define COMPAT_GPROF_CLASSIC_WRITE_H

#include "report/load/load.h"

/* Writes the histograms, arcs and blocks of `file`, whatever their images, with its pointer size
 * and byte order. If the format cannot hold them whole, writes nothing and fails, naming `name`. */
bool classic_write(FILE *out, const char *name, const struct profile *file,
                   enum classic_format format, struct diagnostics *diagnostics);

#endif
