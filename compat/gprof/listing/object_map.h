/* The map that -R reads: which object file holds which symbol, as `nm -o` prints it. */
#ifndef COMPAT_GPROF_LISTING_OBJECT_MAP_H
#define COMPAT_GPROF_LISTING_OBJECT_MAP_H

#include "report/base/error.h"
#include "report/code/code.h"

struct object_map {
    const char **objects; /* sorted, each once */
    size_t object_count;
    uint32_t *object_of; /* by function, or NO_INDEX */
    char *text;
};

bool object_map_read(struct object_map *map, const char *path, const struct code *code,
                     struct diagnostics *diagnostics);

void object_map_free(struct object_map *map);

#endif
