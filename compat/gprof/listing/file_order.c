/* -R: an order in which to link object files, from the calls between them. */
#include "compat/gprof/listing/chains.h"
#include "compat/gprof/listing/listing.h"
#include "compat/gprof/listing/object_map.h"
#include "report/base/array.h"
#include "report/base/escape.h"
#include "report/base/pair_map.h"

#include <sys/param.h>

/* One arc for each pair of objects. Code that is in none of them is one more vertex, the last. */
static struct arc *merge_arcs(const struct graph *graph, const struct object_map *map,
                              size_t *count)
{
    struct arc *merged = XCNEWVEC(struct arc, graph->arc_count);
    uint32_t elsewhere = (uint32_t)map->object_count;
    struct pair_map pairs = {0};

    for (const struct arc *arc = graph->arcs; arc < graph->arcs + graph->arc_count; arc++) {
        uint32_t caller = MIN(map->object_of[arc->caller], elsewhere);
        uint32_t callee = MIN(map->object_of[arc->callee], elsewhere);
        struct arc *sum = &merged[pair_map_add(&pairs, caller, callee)];

        *sum = (struct arc){caller, callee, .calls = sum->calls + arc->calls};
    }
    *count = pairs.count;
    pair_map_free(&pairs);
    return merged;
}

/* The objects that call each other, then the others with code by address, then the rest by name. */
static void print_objects(const struct listing *listing, const struct object_map *map)
{
    size_t arc_count;
    struct arc *arcs = merge_arcs(listing->graph, map, &arc_count);
    struct chains chains = chains_create(map->object_count + 1, arcs, arc_count);
    struct arc_queue list = chains_list_arcs(&chains);

    chains.placed[map->object_count] = true;
    chains_follow(&chains, &list, false);
    for (size_t i = 0; i < listing->graph->function_count; i++)
        if (map->object_of[i] != NO_INDEX)
            chains_place(&chains, map->object_of[i]);
    for (uint32_t i = 0; i < map->object_count; i++)
        chains_place(&chains, i);
    for (size_t i = 0; i < chains.order_count; i++) {
        print_escaped(listing->out, map->objects[chains.order[i]]);
        fputc('\n', listing->out);
    }
    free(list.arcs);
    chains_free(&chains);
    free(arcs);
}

bool print_file_order(struct listing *listing)
{
    struct object_map map;

    if (!object_map_read(&map, listing->options->object_map, listing->code, listing->diagnostics))
        return false;
    print_objects(listing, &map);
    object_map_free(&map);
    return true;
}
