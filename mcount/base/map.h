/* A growing hash map from three words to one, on raw pages. Fit for a signal handler; its owner
 * keeps other threads out. A zeroed struct is an empty map. */
#ifndef MCOUNT_BASE_MAP_H
#define MCOUNT_BASE_MAP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* `kind` is never 0, which marks a free entry. */
struct map_key {
    uint64_t kind, first, second;
};

struct map {
    struct map_entry *entries;
    size_t capacity, count;
};

/* Where the key's value is kept until the next call; a new key's is 0. NULL if out of memory. */
uint64_t *map_at(struct map *map, struct map_key key);

/* 0 if the key is not there. */
uint64_t map_get(const struct map *map, struct map_key key);

bool map_has(const struct map *map, struct map_key key);

void map_free(struct map *map);

/* Continues `hash` over some bytes. */
uint64_t hash_bytes(uint64_t hash, const void *bytes, size_t size);

#endif
