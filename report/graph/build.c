/* Builds the graph in order: rows, counted arcs, frames, and last the cycles. */
#include "report/graph/build.h"

#include "report/base/array.h"
#include "report/graph/builder.h"
#include "report/graph/code_map.h"
#include "report/graph/cycles.h"
#include "report/graph/policy.h"

#include <math.h>

struct arc_ends {
    const uint32_t *caller, *callee;
};

/* Samples without any rate keep their shares, and last no time. */
static double find_tick_rate(const struct profile *profile)
{
    if (profile->process_count || profile->node_count)
        return NS_PER_SECOND;
    for (size_t i = 0; i < profile->histogram_count; i++)
        if (profile->histograms[i].rate)
            return profile->histograms[i].rate;
    return INFINITY;
}

static double ticks_per_sample(const struct graph *graph, const struct profile_histogram *histogram)
{
    if (graph->policy->first_rate_only || isinf(graph->ticks_per_second))
        return 1;
    return histogram->rate ? graph->ticks_per_second / histogram->rate : 0;
}

static void spread_histograms(struct graph *graph)
{
    for (size_t i = 0; i < graph->profile->histogram_count; i++) {
        const struct profile_histogram *histogram = &graph->profile->histograms[i];
        double weight = ticks_per_sample(graph, histogram);
        uint64_t hits = histogram_hits(histogram);

        graph->policy->spread_samples(histogram, weight,
                                      code_map_spans(graph->code, histogram->image));
        graph->hits += hits;
        graph->ticks += weight * (double)hits;
    }
    /* A classic profile knows no more of its CPU time than its samples say. */
    graph->cpu_seconds = graph->ticks / graph->ticks_per_second;
}

static bool is_profiled_code(const struct graph *graph, uint32_t image)
{
    return image == graph->profile->executable ||
           image_is_instrumented(image_set_get(graph->image_set, image));
}

/* Makes the rows, and returns those at the ends of each of the profile's arcs. */
static struct arc_ends *make_functions(struct graph *graph, bool unused_too)
{
    const struct profile *profile = graph->profile;
    struct arc_ends *ends = XNEWVEC(struct arc_ends, profile->arc_count);

    for (size_t i = 0; i < profile->arc_count; i++)
        ends[i] = (struct arc_ends){code_map_touch(graph->code, profile->arcs[i].caller),
                                    code_map_touch_entry(graph->code, profile->arcs[i].callee)};
    for (size_t i = 0; i < profile->node_count; i++)
        code_map_touch(graph->code, profile->nodes[i].at);
    for (size_t i = 0; i < profile->block_count; i++)
        code_map_touch(graph->code, profile->blocks[i].at);
    for (uint32_t i = 0; unused_too && i < graph->image_count; i++)
        if (is_profiled_code(graph, i))
            code_map_touch_all(graph->code, i);
    code_map_make_rows(graph->code, graph);
    return ends;
}

uint32_t builder_arc(struct builder *builder, uint32_t caller, uint32_t callee)
{
    struct graph *graph = builder->graph;
    uint32_t index = pair_map_add(&builder->arcs, caller, callee);

    if (index == graph->arc_count)
        *ARRAY_PUSH(graph->arcs, graph->arc_count, builder->arc_capacity) =
            (struct arc){.caller = caller, .callee = callee};
    return index;
}

static void add_counted_arcs(struct builder *builder, const struct arc_ends *ends)
{
    struct graph *graph = builder->graph;
    size_t count = graph->profile->arc_count;

    pair_map_reserve(&builder->arcs, count);
    builder->arc_capacity = count;
    graph->arcs = XNEWVEC(struct arc, count);
    for (size_t i = 0; i < count; i++) {
        uint32_t caller = *ends[i].caller, callee = *ends[i].callee;

        if (i + LOOK_AHEAD < count)
            pair_map_prefetch(&builder->arcs, *ends[i + LOOK_AHEAD].caller,
                              *ends[i + LOOK_AHEAD].callee);
        if (caller == NO_INDEX || callee == NO_INDEX ||
            !arc_filter_keeps(builder->filter, caller, callee))
            continue;
        uint32_t index = builder_arc(builder, caller, callee);
        graph->arcs[index].calls += graph->profile->arcs[i].count;
    }
}

static void add_up_calls(struct graph *graph)
{
    for (struct arc *arc = graph->arcs; arc < graph->arcs + graph->arc_count; arc++) {
        graph->functions[arc->callee].calls += arc->calls;
        if (arc->caller == arc->callee)
            graph->functions[arc->callee].self_calls += arc->calls;
    }
}

static void add_up_functions(struct graph *graph)
{
    for (size_t i = 0; i < graph->function_count; i++) {
        struct function *function = &graph->functions[i];

        function->counted = function->calls > 0;
        function->self_seconds = function->self_ticks / graph->ticks_per_second;
        graph->images[function->image].self_seconds += function->self_seconds;
        graph->images[function->image].hits += function->self_hits;
        graph->sampled_seconds += function->self_seconds;
        if (function->kind == FUNCTION_OVERHEAD)
            graph->overhead_seconds = function->self_seconds;
    }
}

static void add_processes(struct graph *graph)
{
    graph->complete = true;
    for (size_t i = 0; i < graph->profile->process_count; i++) {
        const struct gmonfmt_process *record = &graph->profile->processes[i].record;

        graph->cpu_seconds += (double)record->cpu_ns / NS_PER_SECOND;
        graph->paused_seconds += (double)record->paused_ns / NS_PER_SECOND;
        graph->complete &= record->ending != GMONFMT_ENDING_NONE;
    }
}

struct graph *graph_build(const struct profile *profile, struct image_set *images,
                          const struct policy *policy, const struct graph_options *options,
                          struct diagnostics *diagnostics)
{
    struct graph *graph = XNEW(struct graph);

    /* A stack says which line called, but not which line the call arrived at: under -l it would
     * make arcs that no count matches. */
    *graph = (struct graph){
        .profile = profile,
        .image_set = images,
        .images = XCNEWVEC(struct graph_image, profile->image_count),
        .image_count = profile->image_count,
        .measured = profile->has_stacks && !profile->histogram_count && !options->spans.by_line,
        .ticks_per_second = find_tick_rate(profile),
        .policy = policy,
    };
    label_images(graph);
    graph->code = code_map_create(graph, &options->spans);
    spread_histograms(graph);
    struct arc_ends *ends = make_functions(graph, options->unused_too || policy->numbers_unused);
    graph->names = name_cache_create(graph, &options->names);

    struct builder builder = {
        .graph = graph,
        .filter = arc_filter_create(graph, &options->arcs, diagnostics),
        .diagnostics = diagnostics,
    };
    add_counted_arcs(&builder, ends);
    free(ends);
    builder_add_frames(&builder);
    for (uint32_t i = 0; options->static_calls && i < graph->image_count; i++)
        if (is_profiled_code(graph, i))
            builder_add_static_calls(&builder, i);
    arc_filter_free(builder.filter);
    pair_map_free(&builder.arcs);

    add_up_calls(graph);
    add_up_functions(graph);
    add_processes(graph);
    graph_find_cycles(graph);
    return graph;
}

void graph_free(struct graph *graph)
{
    if (!graph)
        return;
    name_cache_free(graph->names);
    code_map_free(graph->code);
    for (size_t i = 0; i < graph->image_count; i++)
        free(graph->images[i].label);
    for (size_t i = 0; i < graph->cycle_count; i++)
        free(graph->cycles[i].members);
    free(graph->images);
    free(graph->functions);
    free(graph->arcs);
    free(graph->frames);
    free(graph->cycles);
    free(graph->incoming.start);
    free(graph->incoming.arcs);
    free(graph->outgoing.start);
    free(graph->outgoing.arcs);
    free(graph->callees_first);
    free(graph->units);
    free(graph->node_calls);
    free(graph);
}
