/* gprof's estimate: a callee's time is shared among its callers by their number of calls, and a
 * cycle counts as one function.
 *
 * Tables are sorted on these sums, so the order of every operation here is gprof's own. */
#include "report/base/array.h"
#include "report/graph/cycles.h"
#include "report/graph/policy.h"
#include "report/graph/timing.h"

#include <math.h>

/* Adds to a unit's fraction what it inherits through the arcs into one of its functions. */
static void inherit_fraction(double *fractions, const struct graph *graph, uint32_t function)
{
    uint32_t unit = unit_node(graph, function);
    double calls = (double)node_calls(graph, unit);

    if (calls == 0)
        return;
    for (uint32_t i = graph->incoming.start[function + 1]; i-- > graph->incoming.start[function];) {
        const struct arc *arc = &graph->arcs[graph->incoming.arcs[i]];

        if (!arc_is_recursive(graph, arc))
            fractions[unit] += fractions[arc->caller] * ((double)arc->calls / calls);
    }
}

/* By node: how much of its time lies under functions that the time filter wants. */
static double *find_fractions(const struct graph *graph, const enum verdict *verdicts)
{
    double *fractions = XCNEWVEC(double, graph_node_count(graph));
    uint32_t last_unit = NO_INDEX;

    for (size_t i = graph->function_count; i-- > 0;) {
        uint32_t function = graph->callees_first[i], unit = unit_node(graph, function);

        if (i >= LOOK_AHEAD)
            prefetch_by_arc(&graph->incoming, graph->callees_first[i - LOOK_AHEAD], graph->arcs,
                            sizeof *graph->arcs);
        if (unit == function) {
            inherit_fraction(fractions, graph, function);
        } else if (unit != last_unit) {
            const struct cycle *cycle = &graph->cycles[graph->functions[function].cycle];

            for (size_t j = 0; j < cycle->member_count; j++)
                inherit_fraction(fractions, graph, cycle->members[j]);
        }
        last_unit = unit;

        enum verdict verdict = verdict_on(verdicts, function);
        if (fractions[unit] == 0)
            fractions[function] = verdict == VERDICT_WANTED;
        else
            fractions[function] = verdict == VERDICT_VETOED ? 0 : fractions[unit];
    }
    return fractions;
}

static void add_up_cycle(struct timing *timing, const struct graph *graph, size_t index,
                         double *fractions)
{
    const struct cycle *cycle = &graph->cycles[index];
    size_t node = graph->function_count + index;

    for (size_t i = 0; i < cycle->member_count; i++) {
        uint32_t member = cycle->members[i];

        if (fractions[member] != 0)
            timing->whole[node].self += timing->whole[member].self;
        if (!graph->policy->hides_unentered_cycles)
            fractions[node] = fmax(fractions[node], fractions[member]);
    }
    timing->propagated[node].self = fractions[node] * timing->whole[node].self;
}

static void charge(struct timing *timing, uint32_t node, double ticks, double fraction)
{
    timing->whole[node].children += ticks;
    timing->propagated[node].children += fraction * ticks;
}

static void collect_from_callees(struct timing *timing, const struct graph *graph, uint32_t caller,
                                 const double *fractions)
{
    uint32_t caller_unit = unit_node(graph, caller);
    double fraction = fractions[caller];

    for (uint32_t i = graph->outgoing.start[caller + 1]; i-- > graph->outgoing.start[caller];) {
        const struct arc *arc = &graph->arcs[graph->outgoing.arcs[i]];
        uint32_t unit = unit_node(graph, arc->callee);
        uint64_t calls = node_calls(graph, unit);

        if (!arc->calls || !calls || unit == caller_unit || fractions[arc->callee] == 0)
            continue;
        double ratio = (double)arc->calls / (double)calls;
        struct share share = {timing->whole[unit].self * ratio,
                              timing->whole[unit].children * ratio};

        charge(timing, caller, share_sum(share), fraction);
        if (caller_unit != caller)
            charge(timing, caller_unit, share_sum(share), fraction);
        timing->arcs[graph->outgoing.arcs[i]] =
            (struct share){share.self * fraction, share.children * fraction};
    }
}

void timing_estimate(struct timing *timing, const struct graph *graph,
                     struct timing_filters filters)
{
    double *fractions = find_fractions(graph, filters.time);

    for (size_t i = graph->function_count; i-- > 0;) {
        uint32_t function = graph->callees_first[i];

        if (verdict_on(filters.self, function) == VERDICT_WANTED)
            timing->whole[function].self = graph->functions[function].self_ticks;
        timing->propagated[function].self = timing->whole[function].self * fractions[function];
        timing->total += timing->propagated[function].self;
    }
    for (size_t i = 0; i < graph->cycle_count; i++)
        add_up_cycle(timing, graph, i, fractions);
    for (size_t i = 0; i < graph->function_count; i++) {
        if (i + LOOK_AHEAD < graph->function_count)
            prefetch_by_arc(&graph->outgoing, graph->callees_first[i + LOOK_AHEAD], graph->arcs,
                            sizeof *graph->arcs);
        if (fractions[graph->callees_first[i]] != 0)
            collect_from_callees(timing, graph, graph->callees_first[i], fractions);
    }
    free(fractions);
}
