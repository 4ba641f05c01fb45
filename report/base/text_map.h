/* Maps strings to numbers. */
#ifndef REPORT_BASE_TEXT_MAP_H
#define REPORT_BASE_TEXT_MAP_H

#include "report/base/array.h"

#include <stdint.h>

struct text_map;

/* Stays where it is until the map is freed. */
struct text_entry {
    const char *key; /* the map's own copy */
    uintptr_t value;
};

struct text_map *text_map_create(void);
void text_map_free(struct text_map *map);

/* NULL if the text is not there. */
struct text_entry *text_map_find(const struct text_map *map, const char *text);

/* The text's entry; a new one gets `value`. */
struct text_entry *text_map_add(struct text_map *map, const char *text, uintptr_t value);

/* The map's own copy of the text, the same pointer each time. */
static inline const char *text_map_intern(struct text_map *map, const char *text)
{
    return text_map_add(map, text, 0)->key;
}

uint64_t text_hash(const char *text);

#endif
