/* The options of gprof's own reports, which compat/gprof/listing/ prints. */
#ifndef REPORT_CLI_LISTING_OPTIONS_H
#define REPORT_CLI_LISTING_OPTIONS_H

#include "report/base/word_list.h"

#include <stdbool.h>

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

struct listing_options {
    unsigned reports_on, reports_off; /* with none on: those that the profile suits, less these */
    struct spec_lists flat, graph, time, counts, source;
    const char *object_map; /* -R */
    long width, min_count, table_length;
    bool compat; /* no summary, and gprof's unit for a call */
    bool brief, unused, traditional;
    bool by_line, full_paths, inline_file_names;
    bool all_lines, separate_files;
};

#endif
