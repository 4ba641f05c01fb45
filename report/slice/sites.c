/* Gathers sampled addresses, looks each up once, and merges those of one line. */
#include "report/slice/sites.h"

#include "report/base/array.h"

#include <math.h>

/* Less than this is what rounding leaves of a subtraction. */
#define LEAST_SECONDS 1e-9

struct spot {
    uint32_t function;
    struct location at;
    struct cost cost;
};

struct spots {
    struct spot *items;
    size_t count, capacity;
};

static void add_spot(struct spots *spots, const struct graph *graph, struct location at,
                     struct cost cost)
{
    uint32_t function = cost.seconds > 0 ? graph_function_at(graph, at) : NO_INDEX;

    if (function != NO_INDEX)
        *ARRAY_PUSH(spots->items, spots->count, spots->capacity) =
            (struct spot){function, at, cost};
}

static void add_nodes(struct spots *spots, const struct slice *slice)
{
    const struct profile *profile = slice->graph->profile;
    uint32_t *charged = slice->graph->measured ? slice_charged_nodes(slice) : NULL;

    for (uint32_t i = 0; i < profile->node_count; i++) {
        uint32_t node = charged ? charged[i] : i;

        if (node != NO_INDEX)
            add_spot(spots, slice->graph, profile->nodes[node].at,
                     (struct cost){seconds_from_ns(profile->nodes[i].ns), profile->nodes[i].hits});
    }
    free(charged);
}

static void add_histogram(struct spots *spots, const struct graph *graph,
                          const struct profile_histogram *histogram)
{
    double bin_bytes = (double)(histogram->high - histogram->low) / histogram->bin_count;

    for (size_t i = 0; histogram->rate && i < histogram->bin_count; i++) {
        struct location at = {histogram->image, histogram->low + (uint64_t)((i + 0.5) * bin_bytes)};

        add_spot(spots, graph, at,
                 (struct cost){(double)histogram->bins[i] / histogram->rate, histogram->bins[i]});
    }
}

static int compare_spots(const void *left, const void *right)
{
    const struct spot *a = left, *b = right;

    return a->function != b->function ? COMPARE(a->function, b->function)
                                      : COMPARE(a->at.address, b->at.address);
}

static struct site *add_site(struct sites *sites, uint32_t function)
{
    struct site *site = ARRAY_PUSH(sites->items, sites->count, sites->capacity);

    site->function = function;
    return site;
}

static void look_up(struct site *site, const struct graph *graph, struct location at)
{
    struct image *image = image_set_get(graph->image_set, at.image);

    if (image_line_at(image, at.address, &site->source))
        site->inlined = image_inlined_at(image, at.address, &site->inlined_count);
    else
        site->source = (struct source_line){0};
}

/* Without stacks, nothing says which addresses the slice's share of a function came from, nor
 * which line called what is hidden. The first is spread in proportion; the second has no line. */
static void add_function(struct sites *sites, const struct slice *slice, uint32_t function,
                         const struct spot *spots, size_t count)
{
    struct cost self = slice->functions[function].self;
    struct cost found = {0};

    for (size_t i = 0; i < count; i++)
        cost_add(&found, spots[i].cost.seconds, spots[i].cost.hits);

    double scale = count ? fmin(1, self.seconds / found.seconds) : 0;
    for (size_t i = 0; scale > 0 && i < count; i++) {
        if (i == 0 || spots[i].at.address != spots[i - 1].at.address)
            look_up(add_site(sites, function), slice->graph, spots[i].at);
        cost_add(&sites->items[sites->count - 1].cost, scale * spots[i].cost.seconds,
                 llround(scale * spots[i].cost.hits));
    }
    if (self.seconds - found.seconds >= LEAST_SECONDS)
        add_site(sites, function)->cost = (struct cost){
            self.seconds - found.seconds, self.hits > found.hits ? self.hits - found.hits : 0};
}

static int compare_texts(const char *a, const char *b)
{
    return strcmp(a ? a : "", b ? b : "");
}

static int compare_lines(struct source_line a, struct source_line b)
{
    return a.line != b.line ? COMPARE(a.line, b.line) : compare_texts(a.file, b.file);
}

static int compare_sites(const void *left, const void *right)
{
    const struct site *a = left, *b = right;
    int order = COMPARE(a->function, b->function);

    if (!order)
        order = compare_lines(a->source, b->source);
    if (!order)
        order = COMPARE(a->inlined_count, b->inlined_count);
    for (size_t i = 0; !order && i < a->inlined_count; i++) {
        order = compare_lines(a->inlined[i].site, b->inlined[i].site);
        if (!order)
            order = compare_texts(a->inlined[i].function, b->inlined[i].function);
    }
    return order;
}

static void merge_lines(struct sites *sites)
{
    size_t kept = 0;

    if (sites->count)
        qsort(sites->items, sites->count, sizeof *sites->items, compare_sites);
    for (size_t i = 0; i < sites->count; i++) {
        struct site *site = &sites->items[i];

        if (kept && compare_sites(&sites->items[kept - 1], site) == 0) {
            cost_add(&sites->items[kept - 1].cost, site->cost.seconds, site->cost.hits);
            free(site->inlined);
        } else {
            sites->items[kept++] = *site;
        }
    }
    sites->count = kept;
}

struct sites sites_collect(const struct slice *slice)
{
    const struct graph *graph = slice->graph;
    struct spots spots = {XNEW(struct spot), 0, 1};
    struct sites sites = {0};
    size_t end = 0;

    add_nodes(&spots, slice);
    for (size_t i = 0; i < graph->profile->histogram_count; i++)
        add_histogram(&spots, graph, &graph->profile->histograms[i]);
    qsort(spots.items, spots.count, sizeof *spots.items, compare_spots);
    for (uint32_t function = 0; function < graph->function_count; function++) {
        size_t start = end;

        while (end < spots.count && spots.items[end].function == function)
            end++;
        add_function(&sites, slice, function, &spots.items[start], end - start);
    }
    free(spots.items);
    merge_lines(&sites);
    return sites;
}

void sites_free(struct sites *sites)
{
    for (size_t i = 0; i < sites->count; i++)
        free(sites->items[i].inlined);
    free(sites->items);
}
