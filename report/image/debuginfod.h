/* Files by build ID from the servers in DEBUGINFOD_URLS. Without that variable nothing is asked. */
#ifndef REPORT_IMAGE_DEBUGINFOD_H
#define REPORT_IMAGE_DEBUGINFOD_H

#include "report/image/object.h"

enum debuginfod_part {
    DEBUGINFOD_EXECUTABLE,
    DEBUGINFOD_DEBUG_FILE,
};

struct debuginfod;

struct debuginfod *debuginfod_create(struct diagnostics *diagnostics);
void debuginfod_free(struct debuginfod *debuginfod);

/* NULL if no server has it. Any other failure is a warning, which names the image's `path`. */
struct object *debuginfod_fetch(struct debuginfod *debuginfod, enum debuginfod_part part,
                                const char *build_id, const char *path);

#endif
