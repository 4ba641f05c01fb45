/* A classic file's basic-block counts, grouped by the source line that holds them. */
#ifndef COMPAT_GPROF_LISTING_BLOCKS_H
#define COMPAT_GPROF_LISTING_BLOCKS_H

#include "compat/gprof/listing/listing.h"

struct block {
    uint64_t address, count;
    uint32_t function, place;
};

struct blocks {
    struct block *blocks; /* by function, then in order of first appearance */
    uint32_t *start;      /* function f's are blocks[start[f]] up to blocks[start[f + 1]] */
};

/* There are none without -l. */
struct blocks blocks_create(const struct listing *listing);

void blocks_free(struct blocks *blocks);

#endif
