/* Maps 64-bit numbers, such as addresses, to numbers. */
#ifndef REPORT_BASE_NUMBER_MAP_H
#define REPORT_BASE_NUMBER_MAP_H

#include <stdint.h>

/* Starts zeroed. */
struct number_map {
    void *root;
};

/* Stays where it is until the map is freed. */
struct number_entry {
    uint64_t key, value;
};

/* NULL if the key is not there. */
struct number_entry *number_map_find(const struct number_map *map, uint64_t key);

/* The key's entry; a new one gets `value`. */
struct number_entry *number_map_add(struct number_map *map, uint64_t key, uint64_t value);

/* Leaves the map empty, and fit for use. */
void number_map_free(struct number_map *map);

#endif
