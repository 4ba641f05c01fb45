/* Gives names to the code that a JIT compiler made, and makes its addresses fit for merging. */
#ifndef REPORT_LOAD_JIT_H
#define REPORT_LOAD_JIT_H

#include "gmonfmt/reader.h"
#include "report/base/error.h"

/* Afterwards an address in an anonymous image is 0, for code without a name, or that of a symbol.
 * The names are the file's own or else, on the host of the run, those in the process's perf map.
 * `path` is the file's. */
void jit_name_code(const char *path, struct gmonfmt_file *file, struct diagnostics *diagnostics);

#endif
