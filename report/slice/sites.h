/* Where in each function its own time was spent, down to the source line. */
#ifndef REPORT_SLICE_SITES_H
#define REPORT_SLICE_SITES_H

#include "report/image/image.h"
#include "report/slice/slice.h"

struct site {
    uint32_t function;
    struct source_line source;    /* the innermost; its file is NULL if unknown */
    struct inlined_call *inlined; /* innermost first */
    size_t inlined_count;
    struct cost cost;
};

struct sites {
    struct site *items; /* by function; each function's add up to its self time in the slice */
    size_t count, capacity;
};

struct sites sites_collect(const struct slice *slice);
void sites_free(struct sites *sites);

#endif
