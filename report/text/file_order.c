/* -R: an order in which to link object files. As in gprof, the first symbol that the map lists for
 * an object stands for all of it. */
#include "report/base/array.h"
#include "report/base/escape.h"
#include "report/base/text_file.h"
#include "report/text/chains.h"
#include "report/text/listing.h"

#include <errno.h>

struct map_entry {
    const char *object, *symbol;
    size_t place;
    bool first, used;
};

struct object_map {
    struct map_entry *entries;
    size_t count, capacity;
};

static char *trim(char *line)
{
    size_t length = strlen(line);

    while (length && strchr(" \t", line[length - 1]))
        line[--length] = '\0';
    return line + strspn(line, " \t");
}

/* Lines are those of nm -o: "file.o:address T name". */
static bool parse_map(struct text_file *text, const char *path, struct object_map *map,
                      struct diagnostics *diagnostics)
{
    static const char empty_object[] = "No symbols in ";
    size_t number = 1;

    if (text_file_is_binary(text))
        return fail(diagnostics, "%s: not text: -R takes the output of nm -o", path);
    for (char *line; (line = text_file_next_line(text)); number++) {
        line = trim(line);
        if (!*line || strncmp(line, empty_object, strlen(empty_object)) == 0)
            continue;
        char *colon = strchr(line, ':'), *name = line + strlen(line);
        while (name > line && !strchr(" \t", name[-1]))
            name--;
        if (!colon || name <= colon)
            return fail(diagnostics, "%s: line %zu: expected 'file.o:address T name', as from nm -o",
                        path, number);
        *colon = '\0';
        bool first = !map->count || strcmp(map->entries[map->count - 1].object, line) != 0;
        *ARRAY_PUSH(map->entries, map->count, map->capacity) =
            (struct map_entry){line, name, number, .first = first};
    }
    return map->count || fail(diagnostics, "%s: lists no symbol: -R takes the output of nm -o", path);
}

static int compare_symbols(const void *left, const void *right)
{
    return strcmp(((const struct map_entry *)left)->symbol,
                  ((const struct map_entry *)right)->symbol);
}

static int compare_symbols_in_order(const void *left_pointer, const void *right_pointer)
{
    const struct map_entry *left = left_pointer, *right = right_pointer;

    return compare_symbols(left, right) ?: COMPARE(left->place, right->place);
}

/* Of one object's entries, any that was used comes first. */
static int compare_objects(const void *left_pointer, const void *right_pointer)
{
    const struct map_entry *left = left_pointer, *right = right_pointer;

    return strcmp(left->object, right->object) ?: COMPARE(right->used, left->used);
}

/* By function: the object that it stands for, or NULL. */
static const char **map_functions(const struct listing *listing, struct object_map *map)
{
    const struct graph *graph = listing->graph;
    const char **objects = XCNEWVEC(const char *, graph->function_count);

    qsort(map->entries, map->count, sizeof *map->entries, compare_symbols_in_order);
    for (size_t i = 0; i < graph->function_count; i++) {
        const struct map_entry key = {.symbol = graph->functions[i].symbol};
        struct map_entry *entry =
            bsearch(&key, map->entries, map->count, sizeof *map->entries, compare_symbols);

        if (entry && entry->first && graph->functions[i].entry) {
            objects[i] = entry->object;
            entry->used = true;
        }
    }
    return objects;
}

static void print_object(FILE *out, const char *object)
{
    print_escaped(out, object);
    fputc('\n', out);
}

static void print_objects(const struct listing *listing, struct object_map *map)
{
    const struct graph *graph = listing->graph;
    const char **objects = map_functions(listing, map);
    struct chains chains = chains_create(graph);
    struct arc_list arcs = arcs_between_functions(graph);

    for (size_t i = 0; i < graph->arc_count; i++)
        chains.settled[i] = !objects[graph->arcs[i].caller] || !objects[graph->arcs[i].callee];
    chains_follow(&chains, &arcs, false);
    for (uint32_t i = 0; i < graph->function_count; i++)
        if (objects[i])
            chains_place(&chains, i);
    for (size_t i = 0; i < chains.order_count; i++)
        print_object(listing->out, objects[chains.order[i]]);

    qsort(map->entries, map->count, sizeof *map->entries, compare_objects);
    for (const struct map_entry *entry = map->entries; entry < map->entries + map->count; entry++)
        if (!entry->used && (entry == map->entries || strcmp(entry[-1].object, entry->object) != 0))
            print_object(listing->out, entry->object);
    free(arcs.arcs);
    chains_free(&chains);
    free(objects);
}

bool print_file_order(struct listing *listing)
{
    const char *path = listing->options->object_map;
    struct object_map map = {0};
    struct text_file text;

    if (!text_file_read(&text, path))
        return fail(listing->diagnostics, "%s: %s", path, strerror(errno));

    bool parsed = parse_map(&text, path, &map, listing->diagnostics);
    if (parsed)
        print_objects(listing, &map);
    free(map.entries);
    free(text.bytes);
    return parsed;
}
