/* -r: an order in which to link functions, so that the busy ones share pages. */
#include "compat/gprof/listing/chains.h"
#include "compat/gprof/listing/listing.h"
#include "report/base/array.h"

/* One called function in 80 may be a hub: among the arcs that make 90% of the calls, it has the
 * most callers. Hubs go first, since no chain could put them beside all their callers. */
#define FUNCTIONS_PER_HUB 80
#define BUSY_SHARE 0.9
#define HUB_STOP_CALLERS 5

struct candidate {
    uint32_t function, callers;
};

struct weighed_arc {
    uint64_t calls;
    uint32_t arc, place;
};

static int compare_weighed(const void *left_pointer, const void *right_pointer)
{
    const struct weighed_arc *left = left_pointer, *right = right_pointer;

    return COMPARE(right->calls, left->calls) ?: COMPARE(left->place, right->place);
}

/* Falling by calls, and otherwise in the order that the list has. */
static void sort_by_calls(const struct graph *graph, struct arc_queue *list)
{
    struct weighed_arc *arcs = XNEWVEC(struct weighed_arc, list->count);

    for (uint32_t i = 0; i < list->count; i++)
        arcs[i] = (struct weighed_arc){graph->arcs[list->arcs[i]].calls, list->arcs[i], i};
    qsort(arcs, list->count, sizeof *arcs, compare_weighed);
    for (size_t i = 0; i < list->count; i++)
        list->arcs[i] = arcs[i].arc;
    free(arcs);
}

static int compare_candidates(const void *left_pointer, const void *right_pointer)
{
    const struct candidate *left = left_pointer, *right = right_pointer;

    return COMPARE(right->callers, left->callers) ?: COMPARE(left->function, right->function);
}

static struct candidate *find_hubs(const struct listing *listing, const struct arc_queue *sorted,
                                   size_t *count)
{
    const struct graph *graph = listing->graph;
    struct candidate *hubs = XCNEWVEC(struct candidate, graph->function_count);
    uint64_t total = 0, running = 0;
    size_t called = 0;

    for (size_t i = 0; i < sorted->count; i++)
        total += graph->arcs[sorted->arcs[i]].calls;
    for (size_t i = 0; i < sorted->count; i++) {
        running += graph->arcs[sorted->arcs[i]].calls;
        if ((double)running / (double)total > BUSY_SHARE)
            break;
        hubs[graph->arcs[sorted->arcs[i]].callee].callers++;
    }
    for (uint32_t i = 0; i < graph->function_count; i++)
        if (vertex_calls(listing->model, i))
            hubs[called++] = (struct candidate){i, hubs[i].callers};
    qsort(hubs, called, sizeof *hubs, compare_candidates);
    for (*count = 0; *count < called / FUNCTIONS_PER_HUB; ++*count)
        if (hubs[*count].callers == HUB_STOP_CALLERS)
            break;
    return hubs;
}

/* Takes a hub's arcs out of the chaining, and lists them newest first. */
static void take_arcs(struct chains *chains, const struct adjacency *list, uint32_t hub,
                      struct arc_queue *taken)
{
    for (uint32_t i = list->start[hub + 1]; i-- > list->start[hub];) {
        const struct arc *arc = &chains->arcs[list->arcs[i]];

        chains->settled[list->arcs[i]] = true;
        if (arc->caller != arc->callee)
            taken->arcs[taken->count++] = list->arcs[i];
    }
}

/* Two that call each other are let go again, to be placed by their arc. */
static void release_pairs(struct chains *chains, struct arc_queue *taken)
{
    size_t kept = 0;

    for (size_t i = 0; i < taken->count; i++) {
        const struct arc *arc = &chains->arcs[taken->arcs[i]];

        if (chains->placed[arc->caller] && chains->placed[arc->callee]) {
            chains->placed[arc->caller] = chains->placed[arc->callee] = false;
            taken->arcs[kept++] = taken->arcs[i];
        }
    }
    taken->count = kept;
}

static void place_hubs(const struct listing *listing, struct chains *chains,
                       const struct arc_queue *sorted)
{
    const struct graph *graph = listing->graph;
    struct arc_queue taken = {XNEWVEC(uint32_t, 2 * graph->arc_count), 0};
    size_t count;
    struct candidate *hubs = find_hubs(listing, sorted, &count);

    for (size_t i = 0; i < count; i++) {
        take_arcs(chains, &graph->outgoing, hubs[i].function, &taken);
        take_arcs(chains, &graph->incoming, hubs[i].function, &taken);
        chains->placed[hubs[i].function] = true;
    }
    release_pairs(chains, &taken);
    for (size_t i = 0; i + listing->quirks->ordering_loses_function < count; i++)
        if (chains->placed[hubs[i].function])
            chains->order[chains->order_count++] = hubs[i].function;
    sort_by_calls(graph, &taken);
    chains_follow(chains, &taken, true);
    free(taken.arcs);
    free(hubs);
}

/* A linker knows nothing of nameless code, nor of functions that only stacks have shown in some
 * other library. */
static void print_name(const struct listing *listing, const bool *linked, uint32_t function)
{
    const struct function *row = &listing->code->functions[function];

    if (row->kind == FUNCTION_SYMBOL && linked[row->image]) {
        listing_print_symbol(listing, function);
        fputc('\n', listing->out);
    }
}

/* By image: it is the executable, or calls into it were counted. */
static bool *find_linked_images(const struct listing *listing)
{
    bool *linked = XCNEWVEC(bool, listing->profile->image_count);

    for (size_t i = 0; i < listing->code->function_count; i++)
        if (is_counted(&listing->model->functions[i]) ||
            listing->code->functions[i].image == listing->profile->executable)
            linked[listing->code->functions[i].image] = true;
    return linked;
}

void print_function_order(struct listing *listing)
{
    const struct graph *graph = listing->graph;
    struct chains chains = chains_create(graph->function_count, graph->arcs, graph->arc_count);
    struct arc_queue arcs = chains_list_arcs(&chains);
    bool *linked = find_linked_images(listing);

    for (uint32_t i = 0; i < graph->function_count; i++)
        chains.placed[i] = !vertex_calls(listing->model, i);
    sort_by_calls(graph, &arcs);
    place_hubs(listing, &chains, &arcs);
    chains_follow(&chains, &arcs, false);
    chains_follow(&chains, &arcs, true);
    for (uint32_t i = 0; i < graph->function_count; i++)
        if (vertex_calls(listing->model, i))
            chains_place(&chains, i);

    for (size_t i = 0; i < chains.order_count; i++)
        if (vertex_calls(listing->model, chains.order[i]) ||
            listing->quirks->ordering_loses_function)
            print_name(listing, linked, chains.order[i]);
    for (uint32_t i = 0; i < graph->function_count; i++)
        if (!vertex_calls(listing->model, i))
            print_name(listing, linked, i);
    free(linked);
    free(arcs.arcs);
    chains_free(&chains);
}
