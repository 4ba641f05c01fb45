/* gprof's reports, in gprof's layout. */
#ifndef REPORT_TEXT_TEXT_H
#define REPORT_TEXT_TEXT_H

#include "report/graph/filter.h"

#include <stdio.h>

enum report {
    REPORT_FILE_INFO = 1 << 0,
    REPORT_FLAT = 1 << 1,
    REPORT_GRAPH = 1 << 2,
    REPORT_COUNTS = 1 << 3,
    REPORT_SOURCE = 1 << 4,
    REPORT_FUNCTION_ORDER = 1 << 5,
    REPORT_FILE_ORDER = 1 << 6,
    REPORT_SUM = 1 << 7, /* prints nothing, but takes the place of the default reports */
};

struct text_options {
    unsigned reports_on, reports_off; /* with none on: those that the profile suits, less these */
    struct filter flat, graph, time, counts, source;
    struct word_list source_folders; /* each a list with colons */
    const char *sysroot;
    const char *object_map; /* -R */
    long width, min_count, table_length;
    bool summary, brief, unused, traditional;
    bool by_line, full_paths, inline_file_names;
    bool all_lines, separate_files;
};

/* Whether the reports asked for speak of functions that never ran. */
bool text_needs_unused(const struct text_options *options);

bool text_write(FILE *out, const struct graph *graph, const struct text_options *options,
                struct diagnostics *diagnostics);

#endif
