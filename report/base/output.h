/* Where a report goes. Writers check nothing; closing tells whether all of it arrived. */
#ifndef REPORT_BASE_OUTPUT_H
#define REPORT_BASE_OUTPUT_H

#include "report/base/error.h"

#include <stdio.h>

struct output {
    FILE *stream;
    const char *name;
    char *temporary, *target; /* NULL unless a file is being replaced */
};

/* NULL and "-" are standard output. A regular file is replaced whole, or not at all. */
bool output_open(struct output *output, const char *path, struct diagnostics *diagnostics);

/* Keeps what was written if `finished`, and returns whether it did. A reader that has closed its
 * pipe is no failure, provided that SIGPIPE is ignored. */
bool output_close(struct output *output, bool finished, struct diagnostics *diagnostics);

#endif
