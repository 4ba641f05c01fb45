/* Small objects of one size that never move, on raw pages. Fit for a signal handler; its owner
 * keeps other threads out. A zeroed struct is an empty pool. */
#ifndef MCOUNT_BASE_POOL_H
#define MCOUNT_BASE_POOL_H

#include "mcount/base/backoff.h"

#include <stddef.h>

struct pool {
    void *spare; /* each starts with a pointer to the next */
    char *chunk;
    size_t chunk_size, room;
    struct backoff growth;
};

/* A zeroed object, or NULL. `size` is a multiple of a pointer's, and at most a page. */
void *pool_take(struct pool *pool, size_t size);

void pool_give(struct pool *pool, void *object);

#endif
