/* Keeps each image's spans, and numbers the rows by image and address. */
#include "report/graph/code_map.h"

#include "report/base/array.h"
#include "report/graph/policy.h"

#include <inttypes.h>

#define TOUCHED (NO_INDEX - 1)

/* The arrays are by span. They stand apart so that a lookup stays in the cache. */
struct image_spans {
    struct span_list list;
    uint64_t *addresses;
    uint32_t *entries; /* the nearest entry at or before it */
    uint32_t *rows;    /* NO_INDEX or TOUCHED, until the rows are made */
};

struct code_map {
    const struct graph *graph;
    struct span_options options;
    struct image_spans *images;
    const struct span **starts; /* by function */
    char **made_names;
    size_t start_capacity, function_capacity, made_count, made_capacity;
    uint32_t overhead; /* its row, or NO_INDEX */
};

/* The stubs that lead to libgmonx, and libc's own hooks where calls bypass it. */
static const char *const hook_names[] = {
    "mcount",     "_mcount",     "__fentry__",     "__mcount_internal",
    "mcount@plt", "_mcount@plt", "__fentry__@plt",
};

struct code_map *code_map_create(const struct graph *graph, const struct span_options *options)
{
    struct code_map *map = XCNEW(struct code_map);

    map->graph = graph;
    map->options = *options;
    map->images = XCNEWVEC(struct image_spans, graph->image_count);
    map->overhead = NO_INDEX;
    return map;
}

void code_map_free(struct code_map *map)
{
    for (size_t i = 0; i < map->graph->image_count; i++) {
        free(map->images[i].list.spans);
        free(map->images[i].addresses);
        free(map->images[i].entries);
        free(map->images[i].rows);
    }
    for (size_t i = 0; i < map->made_count; i++)
        free(map->made_names[i]);
    free(map->made_names);
    free(map->images);
    free(map->starts);
    free(map);
}

static struct image_spans *spans_of(struct code_map *map, uint32_t image)
{
    struct image_spans *spans = &map->images[image];
    struct span_list *list = &spans->list;

    if (list->count)
        return spans;
    map->graph->policy->list_spans(image_set_get(map->graph->image_set, image), &map->options,
                                   list);
    spans_fill_gaps(list);
    spans->addresses = XNEWVEC(uint64_t, list->count);
    spans->entries = XNEWVEC(uint32_t, list->count);
    spans->rows = XNEWVEC(uint32_t, list->count);
    for (uint32_t i = 0; i < list->count; i++) {
        spans->addresses[i] = list->spans[i].address;
        spans->entries[i] = list->spans[i].entry || i == 0 ? i : spans->entries[i - 1];
        spans->rows[i] = NO_INDEX;
    }
    return spans;
}

struct span_list *code_map_spans(struct code_map *map, uint32_t image)
{
    return &spans_of(map, image)->list;
}

static size_t index_at(const struct image_spans *spans, uint64_t address)
{
    return address_index(spans->addresses, sizeof *spans->addresses, spans->list.count, address);
}

static size_t owner_of(const struct image_spans *spans, size_t index)
{
    const struct span *span = &spans->list.spans[index];

    return span->joins ? index_at(spans, span->owner) : index;
}

static const uint32_t *touch(struct image_spans *spans, size_t index)
{
    spans->rows[index] = TOUCHED;
    return &spans->rows[index];
}

const uint32_t *code_map_touch(struct code_map *map, struct location location)
{
    struct image_spans *spans = spans_of(map, location.image);

    return touch(spans, index_at(spans, location.address));
}

const uint32_t *code_map_touch_entry(struct code_map *map, struct location location)
{
    struct image_spans *spans = spans_of(map, location.image);

    return touch(spans, spans->entries[index_at(spans, location.address)]);
}

void code_map_touch_all(struct code_map *map, uint32_t image)
{
    struct image_spans *spans = spans_of(map, image);

    for (size_t i = 0; i < spans->list.count; i++)
        if (spans->list.spans[i].name && !spans->list.spans[i].stub)
            touch(spans, i);
}

/* A classic profile has no overhead row: gprof's filters hide its hooks. */
static bool is_overhead(const struct profile *profile, uint32_t image, const struct span *span)
{
    if (profile->images[image].kind == GMONFMT_IMAGE_RUNTIME)
        return true;
    for (size_t i = 0; profile->process_count && span->name && i < ARRAY_SIZE(hook_names); i++)
        if (strcmp(span->name, hook_names[i]) == 0)
            return true;
    return false;
}

static const char *keep_name(struct code_map *map, char *name)
{
    return *ARRAY_PUSH(map->made_names, map->made_count, map->made_capacity) = name;
}

/* A gap is named for its image. A symbol loses its version, which would read as an image. */
static const char *name_row(struct code_map *map, uint32_t image, const struct span *span)
{
    const char *label = map->graph->images[image].label;

    if (!span->name)
        return keep_name(map, span->address ? xasprintf("<%s+%#" PRIx64 ">", label, span->address)
                                            : xasprintf("<%s>", label));

    const char *version = span->stub ? NULL : strchr(span->name, '@');
    if (!version || version == span->name || strcmp(version, "@plt") == 0 ||
        map->graph->policy->keeps_versions)
        return span->name;
    return keep_name(map, xstrndup(span->name, (size_t)(version - span->name)));
}

static uint32_t add_row(struct code_map *map, struct graph *graph, uint32_t image,
                        const struct span *span)
{
    size_t row = graph->function_count;

    *ARRAY_PUSH(map->starts, row, map->start_capacity) = span;
    *ARRAY_PUSH(graph->functions, graph->function_count, map->function_capacity) =
        (struct function){
            .kind = span->name ? FUNCTION_SYMBOL : FUNCTION_UNKNOWN,
            .image = image,
            .address = span->address,
            .size = span->name ? span->end - span->address : 0,
            .symbol = name_row(map, image, span),
            .local = span->local,
            .entry = span->entry,
            .cycle = NO_INDEX,
        };
    return (uint32_t)graph->function_count - 1;
}

/* There is one, in the runtime's image if the profile has that. */
static uint32_t overhead_row(struct code_map *map, struct graph *graph, uint32_t image)
{
    static const struct span span = {.name = "<profiling overhead>", .entry = true};

    if (map->overhead != NO_INDEX)
        return map->overhead;
    for (uint32_t i = 0; i < graph->image_count; i++)
        if (graph->profile->images[i].kind == GMONFMT_IMAGE_RUNTIME)
            image = i;
    map->overhead = add_row(map, graph, image, &span);
    graph->functions[map->overhead].kind = FUNCTION_OVERHEAD;
    return map->overhead;
}

static uint32_t make_row(struct code_map *map, struct graph *graph, uint32_t image,
                         const struct span *span)
{
    if (is_overhead(graph->profile, image, span))
        return overhead_row(map, graph, image);
    return span->name || !graph->policy->drops_nameless ? add_row(map, graph, image, span)
                                                        : NO_INDEX;
}

static void make_image_rows(struct code_map *map, struct graph *graph, uint32_t image)
{
    struct image_spans *spans = &map->images[image];
    const struct span_list *list = &spans->list;

    for (size_t i = 0; i < list->count; i++)
        if (spans->rows[i] == TOUCHED || list->spans[i].ticks != 0)
            touch(spans, owner_of(spans, i));
    for (size_t i = 0; i < list->count; i++)
        if (spans->rows[i] == TOUCHED && owner_of(spans, i) == i)
            spans->rows[i] = make_row(map, graph, image, &list->spans[i]);
    for (size_t i = 0; i < list->count; i++) {
        spans->rows[i] = spans->rows[owner_of(spans, i)];
        if (spans->rows[i] != NO_INDEX)
            graph->functions[spans->rows[i]].self_ticks += list->spans[i].ticks;
    }
}

void code_map_make_rows(struct code_map *map, struct graph *graph)
{
    for (uint32_t image = 0; image < graph->image_count; image++)
        make_image_rows(map, graph, image);
}

const struct span *code_map_span_of(const struct code_map *map, uint32_t function)
{
    return map->starts[function];
}

uint32_t graph_function_at(const struct graph *graph, struct location location)
{
    const struct image_spans *spans = spans_of(graph->code, location.image);

    return spans->rows[index_at(spans, location.address)];
}
