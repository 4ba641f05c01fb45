/* The source files behind a graph, each with the lines at which its rows start. */
#ifndef COMPAT_GPROF_LISTING_SOURCE_FILES_H
#define COMPAT_GPROF_LISTING_SOURCE_FILES_H

#include "compat/gprof/listing/listing.h"

struct counted_line {
    const char *path;
    uint32_t line;
    uint32_t function; /* the first of the rows that start on it */
    uint64_t calls;    /* of them all */
};

struct source_file {
    const char *path;
    struct counted_line *lines; /* by line */
    size_t line_count;
    uint64_t calls;
    uint64_t first_mention; /* by image, then by place in the symbol table */
};

struct source_files {
    struct source_file *files; /* the last to be mentioned comes first, as in gprof */
    size_t count;
    struct counted_line *lines;
};

/* Only the rows that the source filter wants have lines. */
struct source_files source_files_list(const struct listing *listing);

void source_files_free(struct source_files *files);

#endif
