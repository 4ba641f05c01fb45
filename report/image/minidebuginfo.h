/* MiniDebugInfo: the symbols that .dynsym lacks, as a compressed ELF file in .gnu_debugdata. */
#ifndef REPORT_IMAGE_MINIDEBUGINFO_H
#define REPORT_IMAGE_MINIDEBUGINFO_H

#include "report/image/object.h"

/* NULL if the program has none, or after a warning that it cannot be read. */
struct object *minidebuginfo_open(const struct object *program, struct diagnostics *diagnostics);

#endif
