/* Maps strings to numbers, on libiberty's splay tree. */
#ifndef REPORT_BASE_TEXT_MAP_H
#define REPORT_BASE_TEXT_MAP_H

#include "report/base/array.h"

#include <stdint.h> /* which the next one takes for granted */

#include <libiberty/splay-tree.h>

#define text_map splay_tree_s
#define text_entry splay_tree_node_s
#define text_map_free splay_tree_delete

static inline uint64_t text_hash(const char *text)
{
    uint64_t hash = UINT64_C(0xcbf29ce484222325); /* FNV-1a */

    for (; *text; text++)
        hash = (hash ^ (unsigned char)*text) * UINT64_C(0x100000001b3);
    return hash;
}

static inline splay_tree text_map_create(void)
{
    return splay_tree_new(splay_tree_compare_strings, splay_tree_delete_pointers, NULL);
}

/* NULL if the text is not there. */
static inline splay_tree_node text_map_find(splay_tree map, const char *text)
{
    return splay_tree_lookup(map, (splay_tree_key)text);
}

/* The text's node; a new one gets a copy of the text, and `value`. */
static inline splay_tree_node text_map_add(splay_tree map, const char *text, splay_tree_value value)
{
    splay_tree_node node = text_map_find(map, text);

    return node ? node : splay_tree_insert(map, (splay_tree_key)xstrdup(text), value);
}

/* The map's own copy of the text, the same pointer each time. */
static inline const char *text_map_intern(splay_tree map, const char *text)
{
    return (const char *)text_map_add(map, text, 0)->key;
}

#endif
