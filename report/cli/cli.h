/* The gprofx command, apart from what it knows of gprof's files and ways. */
#ifndef REPORT_CLI_CLI_H
#define REPORT_CLI_CLI_H

#include "report/graph/graph.h"
#include "report/load/load.h"

/* What main lends from compat/gprof/; classic.h describes each function. */
struct gprof_support {
    const struct policy *policy;
    classic_reader *read;
    bool (*parse_format)(const char *name, enum classic_format *format,
                         struct diagnostics *diagnostics);
    bool (*write_image)(FILE *out, const struct profile *profile, struct image_set *images,
                        const char *name, enum classic_format format,
                        struct diagnostics *diagnostics);
    bool (*write_sum)(const struct profile *profile, struct image_set *images,
                      const struct graph *by_function, enum classic_format format,
                      struct diagnostics *diagnostics);
};

/* Runs everything but `gprofx record`, and returns the exit status. `as_gprof` implies --compat,
 * and that "diff" is a program's name. */
int cli_run(char *const *arguments, bool as_gprof, const struct gprof_support *gprof,
            struct diagnostics *diagnostics);

#endif
