/* Finds strongly connected components by Gabow's path-based search, without recursion.
 *
 * Roots are taken in address order and arcs newest first. That order decides how cycles are
 * numbered and how ties fall, and it is gprof's. */
#include "report/model/graph.h"

#include "report/base/array.h"

#define UNSEEN 0
#define FINISHED UINT32_MAX

struct step {
    uint32_t function;
    uint32_t next_arc; /* counts down through the function's outgoing arcs */
};

struct search {
    struct graph *graph;
    struct step *path;
    uint32_t *open;  /* the functions whose component is unfinished, in the order met */
    uint32_t *heads; /* the places in `open` where a component starts */
    uint32_t *place; /* by function: UNSEEN, FINISHED, or its place in `open` plus 1 */
    size_t depth, open_count, head_count, finished_count, cycle_capacity;
};

static void list_arcs(struct adjacency *list, const struct graph *graph, bool by_caller)
{
    uint32_t *start = list->start = XCNEWVEC(uint32_t, graph->function_count + 1);

    list->arcs = XNEWVEC(uint32_t, graph->arc_count);
    for (size_t i = 0; i < graph->arc_count; i++)
        start[by_caller ? graph->arcs[i].caller : graph->arcs[i].callee]++;
    for (size_t i = 0; i < graph->function_count; i++)
        start[i + 1] += start[i];
    for (uint32_t i = (uint32_t)graph->arc_count; i-- > 0;)
        list->arcs[--start[by_caller ? graph->arcs[i].caller : graph->arcs[i].callee]] = i;
}

static int compare_indexes(const void *left, const void *right)
{
    return COMPARE(*(const uint32_t *)left, *(const uint32_t *)right);
}

static int compare_cycles(const void *left, const void *right)
{
    return COMPARE(((const struct cycle *)left)->members[0],
                   ((const struct cycle *)right)->members[0]);
}

static void enter(struct search *search, uint32_t function)
{
    search->heads[search->head_count++] = (uint32_t)search->open_count;
    search->open[search->open_count++] = function;
    search->place[function] = (uint32_t)search->open_count;
    search->path[search->depth++] =
        (struct step){function, search->graph->outgoing.start[function + 1]};
}

static void finish_component(struct search *search)
{
    struct graph *graph = search->graph;
    size_t head = search->heads[--search->head_count], count = search->open_count - head;
    uint32_t *members = &graph->callees_first[search->finished_count];

    for (size_t i = 0; i < count; i++) {
        members[i] = search->open[head + i];
        search->place[members[i]] = FINISHED;
    }
    search->finished_count += count;
    search->open_count = head;
    if (count == 1)
        return;

    struct cycle *cycle = ARRAY_PUSH(graph->cycles, graph->cycle_count, search->cycle_capacity);
    cycle->members = XDUPVEC(uint32_t, members, count);
    cycle->member_count = count;
    qsort(members, count, sizeof *members, compare_indexes);
}

static void search_from(struct search *search, uint32_t root)
{
    const struct graph *graph = search->graph;

    enter(search, root);
    while (search->depth) {
        struct step *step = &search->path[search->depth - 1];

        if (step->next_arc == graph->outgoing.start[step->function]) {
            search->depth--;
            if (search->open[search->heads[search->head_count - 1]] == step->function)
                finish_component(search);
            continue;
        }
        uint32_t callee = graph->arcs[graph->outgoing.arcs[--step->next_arc]].callee;
        if (search->place[callee] == UNSEEN)
            enter(search, callee);
        else
            while (search->heads[search->head_count - 1] >= search->place[callee])
                search->head_count--;
    }
}

static void number_cycles(struct graph *graph)
{
    if (graph->cycle_count)
        qsort(graph->cycles, graph->cycle_count, sizeof *graph->cycles, compare_cycles);
    graph->vertices = XNEWVEC(uint32_t, graph->function_count);
    for (uint32_t i = 0; i < graph->function_count; i++)
        graph->vertices[i] = i;
    for (uint32_t i = 0; i < graph->cycle_count; i++) {
        for (size_t j = 0; j < graph->cycles[i].member_count; j++) {
            graph->vertices[graph->cycles[i].members[j]] = (uint32_t)graph->function_count + i;
        }
    }
}

static void count_cycle_calls(struct graph *graph)
{
    for (size_t i = 0; graph->cycle_count && i < graph->arc_count; i++) {
        const struct arc *arc = &graph->arcs[i];
        struct cycle *cycle = (struct cycle *)vertex_cycle(graph, graph->vertices[arc->callee]);

        if (cycle && arc->caller != arc->callee)
            *(arc_is_recursive(graph, arc) ? &cycle->inner_calls : &cycle->outer_calls) +=
                arc->calls;
    }
}

uint32_t arc_list_add(struct arc_list *list, uint32_t caller, uint32_t callee)
{
    uint32_t index = pair_map_add(&list->numbers, caller, callee);

    if (index == list->count)
        *ARRAY_PUSH(list->arcs, list->count, list->capacity) =
            (struct arc){caller, callee, .calls = 0};
    return index;
}

struct graph *graph_create(struct arc_list list, size_t count)
{
    struct graph *graph = XCNEW(struct graph);

    pair_map_free(&list.numbers);
    graph->arcs = list.arcs;
    graph->arc_count = list.count;
    graph->function_count = count;

    struct search search = {
        .graph = graph,
        .path = XNEWVEC(struct step, count),
        .open = XNEWVEC(uint32_t, count),
        .heads = XNEWVEC(uint32_t, count),
        .place = XCNEWVEC(uint32_t, count),
    };

    list_arcs(&graph->incoming, graph, false);
    list_arcs(&graph->outgoing, graph, true);
    graph->callees_first = XNEWVEC(uint32_t, count);
    for (uint32_t i = 0; i < count; i++)
        if (search.place[i] == UNSEEN)
            search_from(&search, i);
    number_cycles(graph);
    count_cycle_calls(graph);
    free(search.path);
    free(search.open);
    free(search.heads);
    free(search.place);
    return graph;
}

void graph_free(struct graph *graph)
{
    if (!graph)
        return;
    for (size_t i = 0; i < graph->cycle_count; i++)
        free(graph->cycles[i].members);
    free(graph->arcs);
    free(graph->cycles);
    free(graph->incoming.start);
    free(graph->incoming.arcs);
    free(graph->outgoing.start);
    free(graph->outgoing.arcs);
    free(graph->callees_first);
    free(graph->vertices);
    free(graph);
}

uint32_t graph_find_arc(const struct graph *graph, uint32_t caller, uint32_t callee)
{
    bool outwards =
        adjacency_count(&graph->outgoing, caller) < adjacency_count(&graph->incoming, callee);
    const struct adjacency *list = outwards ? &graph->outgoing : &graph->incoming;
    uint32_t function = outwards ? caller : callee;

    for (uint32_t i = list->start[function]; i < list->start[function + 1]; i++)
        if (graph->arcs[list->arcs[i]].caller == caller &&
            graph->arcs[list->arcs[i]].callee == callee)
            return list->arcs[i];
    return NO_INDEX;
}
