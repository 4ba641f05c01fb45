/* gprof's arithmetic: a callee's time is shared among its callers by their number of calls, and a
 * cycle counts as one function.
 *
 * Tables are sorted on these sums, so the order of every operation here is gprof's own. */
#include "compat/gprof/listing/timing.h"
#include "compat/gprof/quirks.h"

struct propagation {
    struct timing *timing;
    const struct model *model;
    const struct graph *graph;
    double *fractions; /* by vertex: how much of its time lies under what the time filter wants */
    double *seconds;   /* by vertex, or NULL: see weigh_vertices */
    bool by_calls;     /* `seconds` then serves only for what is never called */
};

/* Calls say nothing of the time that --focus and --hide leave on an arc, nor of inlined functions.
 * The model's estimate then does, as a part of each vertex's total. */
static double *weigh_vertices(const struct model *model)
{
    const struct graph *graph = model->graph;
    double *seconds = XCNEWVEC(double, graph_vertex_count(graph));

    for (size_t i = 0; i < graph->function_count; i++)
        seconds[graph->vertices[i]] += model->functions[i].self.seconds;
    for (uint32_t i = 0; i < graph->arc_count; i++)
        if (!arc_is_recursive(graph, &graph->arcs[i]))
            seconds[graph->vertices[graph->arcs[i].caller]] += arc_total(model, i).seconds;
    return seconds;
}

/* Whether calls still say where all time goes: nothing is in focus, and no caller is hidden. */
static bool calls_are_whole(const struct model *model)
{
    const struct graph *graph = model->graph;
    uint64_t missing = 0;

    if (!model->narrowed)
        return true;
    for (size_t i = 0; i < graph->function_count; i++)
        if (model->functions[i].shown)
            missing += model->functions[i].calls + model->functions[i].recursive_calls;
    for (size_t i = 0; i < graph->arc_count; i++)
        missing -= graph->arcs[i].calls;
    return !model->options.focus.count && !missing;
}

/* The part of the callee's vertex that belongs to the arc. */
static inline double arc_ratio(const struct propagation *propagation, uint32_t index)
{
    const struct arc *arc = &propagation->graph->arcs[index];
    uint32_t vertex = propagation->graph->vertices[arc->callee];
    uint64_t calls = propagation->timing->calls[vertex];
    const double *seconds = propagation->by_calls && calls ? NULL : propagation->seconds;
    double all = seconds ? seconds[vertex] : (double)calls;

    if (all == 0 || arc_is_recursive(propagation->graph, arc))
        return 0;
    return (seconds ? arc_total(propagation->model, index).seconds : (double)arc->calls) / all;
}

/* Adds to a vertex's fraction what it inherits through the arcs into one of its functions. */
static void inherit_fraction(const struct propagation *propagation, uint32_t function)
{
    const struct graph *graph = propagation->graph;

    for (uint32_t i = graph->incoming.start[function + 1]; i-- > graph->incoming.start[function];) {
        uint32_t arc = graph->incoming.arcs[i];

        propagation->fractions[graph->vertices[function]] +=
            propagation->fractions[graph->arcs[arc].caller] * arc_ratio(propagation, arc);
    }
}

static void find_fractions(const struct propagation *propagation, const enum verdict *verdicts)
{
    const struct graph *graph = propagation->graph;
    double *fractions = propagation->fractions;
    uint32_t last_vertex = NO_INDEX;

    for (size_t i = graph->function_count; i-- > 0;) {
        uint32_t function = graph->callees_first[i], vertex = graph->vertices[function];
        const struct cycle *cycle = vertex_cycle(graph, vertex);

        if (i >= LOOK_AHEAD)
            prefetch_by_arc(&graph->incoming, graph->callees_first[i - LOOK_AHEAD], graph->arcs,
                            sizeof *graph->arcs);
        if (!cycle)
            inherit_fraction(propagation, function);
        for (size_t j = 0; cycle && vertex != last_vertex && j < cycle->member_count; j++)
            inherit_fraction(propagation, cycle->members[j]);
        last_vertex = vertex;
        if (fractions[vertex] == 0)
            fractions[function] = verdicts[function] == VERDICT_WANTED;
        else
            fractions[function] = verdicts[function] == VERDICT_VETOED ? 0 : fractions[vertex];
    }
}

static void add_up_cycle(const struct propagation *propagation, uint32_t vertex)
{
    const struct cycle *cycle = vertex_cycle(propagation->graph, vertex);
    struct timing *timing = propagation->timing;
    double *fractions = propagation->fractions;

    for (size_t i = 0; i < cycle->member_count; i++) {
        uint32_t member = cycle->members[i];

        if (fractions[member] != 0)
            timing->whole[vertex].self += timing->whole[member].self;
        if (!quirks_of(propagation->model->code)->hides_unentered_cycles)
            fractions[vertex] = fmax(fractions[vertex], fractions[member]);
    }
    timing->propagated[vertex].self = fractions[vertex] * timing->whole[vertex].self;
}

static void charge(struct timing *timing, uint32_t vertex, double ticks, double fraction)
{
    timing->whole[vertex].children += ticks;
    timing->propagated[vertex].children += fraction * ticks;
}

static void collect_from_callees(const struct propagation *propagation, uint32_t caller)
{
    const struct graph *graph = propagation->graph;
    struct timing *timing = propagation->timing;
    double fraction = propagation->fractions[caller];

    for (uint32_t i = graph->outgoing.start[caller + 1]; i-- > graph->outgoing.start[caller];) {
        uint32_t arc = graph->outgoing.arcs[i], callee = graph->arcs[arc].callee;
        double ratio = arc_ratio(propagation, arc);

        if (ratio == 0 || propagation->fractions[callee] == 0)
            continue;
        struct share whole = timing->whole[graph->vertices[callee]];
        struct share share = {whole.self * ratio, whole.children * ratio};

        charge(timing, caller, share_sum(share), fraction);
        if (graph->vertices[caller] != caller)
            charge(timing, graph->vertices[caller], share_sum(share), fraction);
        timing->arcs[arc] = (struct share){share.self * fraction, share.children * fraction};
    }
}

void timing_propagate(struct timing *timing, const struct model *model,
                      struct timing_filters filters)
{
    const struct graph *graph = model->graph;
    double *fractions = XCNEWVEC(double, graph_vertex_count(graph));
    const struct propagation propagation = {
        timing,
        model,
        graph,
        fractions,
        model->narrowed || model->options.inlined ? weigh_vertices(model) : NULL,
        calls_are_whole(model)};

    find_fractions(&propagation, filters.time);
    for (size_t i = graph->function_count; i-- > 0;) {
        uint32_t function = graph->callees_first[i];

        if (filters.self[function] == VERDICT_WANTED)
            timing->whole[function].self = self_ticks(model, function);
        timing->propagated[function].self = timing->whole[function].self * fractions[function];
        timing->total += timing->propagated[function].self;
    }
    for (uint32_t i = graph->function_count; i < graph_vertex_count(graph); i++)
        add_up_cycle(&propagation, i);
    for (size_t i = 0; i < graph->function_count; i++) {
        if (i + LOOK_AHEAD < graph->function_count)
            prefetch_by_arc(&graph->outgoing, graph->callees_first[i + LOOK_AHEAD], graph->arcs,
                            sizeof *graph->arcs);
        if (fractions[graph->callees_first[i]] != 0)
            collect_from_callees(&propagation, graph->callees_first[i]);
    }
    free(propagation.seconds);
    free(fractions);
}
