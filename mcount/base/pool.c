/* Carves objects out of chunks that double in size, and reuses those that are given back. */
#include "mcount/base/pool.h"

#include "mcount/base/sys.h"

#include <string.h>

#define LARGEST_CHUNK ((size_t)256 << 10)

static bool add_chunk(struct pool *pool)
{
    size_t size = smaller(larger(2 * pool->chunk_size, SMALLEST_PAGE), LARGEST_CHUNK);
    char *chunk = sys_allocate(size);

    if (chunk) {
        pool->chunk = chunk;
        pool->chunk_size = pool->room = size;
    }
    return chunk;
}

void *pool_take(struct pool *pool, size_t size)
{
    void **object = pool->spare;

    if (object) {
        pool->spare = *object;
        return memset(object, 0, size);
    }
    if (size > pool->room &&
        !(backoff_due(&pool->growth) && backoff_note(&pool->growth, add_chunk(pool))))
        return NULL;
    pool->room -= size;
    return pool->chunk + pool->room;
}

void pool_give(struct pool *pool, void *object)
{
    *(void **)object = pool->spare;
    pool->spare = object;
}
