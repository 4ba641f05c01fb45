/* Numbers pairs of indexes from 0, in order of first appearance.
 *
 * It takes 16 to 32 bytes a pair and allocates nothing for each, where number_map would
 * need a heap object for every arc and frame. */
#ifndef REPORT_BASE_PAIR_MAP_H
#define REPORT_BASE_PAIR_MAP_H

#include <stddef.h>
#include <stdint.h>

/* Starts zeroed. */
struct pair_map {
    size_t count;
    uint64_t *pairs; /* by number */
    uint32_t *slots; /* a pair's number plus 1, or 0 */
    unsigned bits;   /* there are 2^bits slots */
};

/* Makes room for `count` pairs in all, which saves growing step by step. */
void pair_map_reserve(struct pair_map *map, size_t count);

/* The pair's number. A new pair gets the `count` that the map had before the call. */
uint32_t pair_map_add(struct pair_map *map, uint32_t first, uint32_t second);

/* Starts to fetch what adding the pair will read. The map must have room. */
void pair_map_prefetch(const struct pair_map *map, uint32_t first, uint32_t second);

void pair_map_free(struct pair_map *map);

#endif
