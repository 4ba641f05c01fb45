/* Open addressing with linear probing, at most three quarters full. */
#include "mcount/base/map.h"

#include "mcount/base/sys.h"

#include <string.h>

#define FIRST_CAPACITY 128

struct map_entry {
    struct map_key key;
    uint64_t value;
};

static uint64_t mix(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * UINT64_C(0x9e3779b97f4a7c15);
    return hash ^ (hash >> 32);
}

uint64_t hash_bytes(uint64_t hash, const void *bytes, size_t size)
{
    const unsigned char *next = bytes;
    uint64_t word;

    for (; size >= sizeof word; size -= sizeof word, next += sizeof word) {
        memcpy(&word, next, sizeof word);
        hash = mix(hash, word);
    }
    for (word = 1; size > 0; size--)
        word = word << 8 | *next++;
    return mix(hash, word);
}

static struct map_entry *probe(const struct map *map, const struct map_key *key)
{
    for (size_t i = mix(mix(mix(0, key->kind), key->first), key->second);; i++) {
        struct map_entry *entry = &map->entries[i & (map->capacity - 1)];

        if (!entry->key.kind || (entry->key.kind == key->kind && entry->key.first == key->first &&
                                 entry->key.second == key->second))
            return entry;
    }
}

static bool grow(struct map *map)
{
    struct map larger = {.capacity = map->capacity ? 2 * map->capacity : FIRST_CAPACITY,
                         .count = map->count};

    larger.entries = sys_allocate_table(larger.capacity * sizeof *larger.entries);
    if (!larger.entries)
        return false;
    for (size_t i = 0; map->entries && i < map->capacity; i++)
        if (map->entries[i].key.kind)
            *probe(&larger, &map->entries[i].key) = map->entries[i];
    map_free(map);
    *map = larger;
    return true;
}

uint64_t *map_at(struct map *map, struct map_key key)
{
    struct map_entry *entry = map->entries ? probe(map, &key) : NULL;

    if (entry && entry->key.kind)
        return &entry->value;
    if (!entry || map->count >= map->capacity / 4 * 3) {
        if (!grow(map))
            return NULL;
        entry = probe(map, &key);
    }
    entry->key = key;
    map->count++;
    return &entry->value;
}

uint64_t map_get(const struct map *map, struct map_key key)
{
    return map->entries ? probe(map, &key)->value : 0;
}

bool map_has(const struct map *map, struct map_key key)
{
    return map->entries && probe(map, &key)->key.kind;
}

void map_free(struct map *map)
{
    if (map->entries)
        SYS(munmap, map->entries, map->capacity * sizeof *map->entries);
    *map = (struct map){0};
}
