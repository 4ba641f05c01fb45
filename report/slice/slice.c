/* Applies --focus and --hide to the stacks, and works the figures out again from what is left.
 * Without those options the figures are the graph's own. */
#include "report/slice/slice.h"

#include "report/base/array.h"
#include "report/graph/symspec.h"
#include "report/slice/distinct.h"
#include "report/slice/estimated_stacks.h"
#include "report/slice/short_names.h"

/* A terminal and the page show shortened names, so those are what people type. */
static bool select_by_short_name(const struct graph *graph, const char *spec, bool *selected)
{
    char **names = shorten_function_names(graph);
    bool found = symspec_select_nicknamed(graph, spec, names, selected);

    free_names(names, graph->function_count);
    return found;
}

static bool select_functions(struct slice *slice, const char *option, const char **specs,
                             size_t count, bool *selected, struct diagnostics *diagnostics)
{
    for (size_t i = 0; i < count; i++) {
        if (!symspec_select(slice->graph, specs[i], selected) &&
            !select_by_short_name(slice->graph, specs[i], selected))
            return fail(diagnostics,
                        "%s=%s matches no function in the profile (an image is written @NAME)",
                        option, specs[i]);
        slice->filter = reconcat(slice->filter, slice->filter ? slice->filter : "",
                                 slice->filter ? " " : "", option, "=", specs[i], NULL);
    }
    return true;
}

static bool read_options(struct slice *slice, const struct slice_options *options,
                         struct diagnostics *diagnostics)
{
    size_t count = slice->graph->function_count;
    bool *focused = XCNEWVEC(bool, count);
    bool *hidden = XCNEWVEC(bool, count);
    bool found =
        select_functions(slice, "--focus", options->focus, options->focus_count, focused,
                         diagnostics) &&
        select_functions(slice, "--hide", options->hide, options->hide_count, hidden, diagnostics);

    slice->has_focus = options->focus_count > 0;
    for (size_t i = 0; i < count; i++)
        slice->functions[i] = (struct slice_function){.focused = focused[i], .hidden = hidden[i]};
    free(focused);
    free(hidden);
    return found;
}

/* How a stack that ends in some frame stands with the options. */
struct standing {
    bool in_focus, cut;
    uint32_t visible; /* its innermost frame that is not hidden, or NO_INDEX */
};

static struct standing *judge_stacks(const struct slice *slice, const struct frame *frames,
                                     size_t count)
{
    struct standing *standings = XCNEWVEC(struct standing, count);

    for (uint32_t i = 0; i < count; i++) {
        const struct slice_function *function = &slice->functions[frames[i].function];
        struct standing root = {!slice->has_focus, frames[i].cut, NO_INDEX};

        standings[i] = frames[i].parent == NO_INDEX ? root : standings[frames[i].parent];
        standings[i].in_focus |= function->focused;
        if (!function->hidden)
            standings[i].visible = i;
    }
    return standings;
}

static void keep_stacks(struct slice *slice, const struct frame *frames, size_t count)
{
    struct standing *standings = judge_stacks(slice, frames, count);
    bool *needed = XCNEWVEC(bool, count);
    uint32_t *kept = XCNEWVEC(uint32_t, count);

    for (size_t i = count; i-- > 0;) {
        needed[i] |= standings[i].in_focus;
        if (frames[i].parent != NO_INDEX)
            needed[frames[i].parent] |= needed[i];
    }
    for (size_t i = 0; i < count; i++) {
        const struct frame *frame = &frames[i];

        kept[i] = frame->parent == NO_INDEX ? NO_INDEX : kept[frame->parent];
        if (needed[i] && standings[i].visible == i)
            kept[i] = stack_tree_add(&slice->stacks, kept[i], frame->function, standings[i].cut);
        if (standings[i].in_focus && kept[i] != NO_INDEX) {
            stack_tree_charge(&slice->stacks, kept[i], frame->self_seconds, frame->self_hits);
            cost_add(&slice->whole, frame->self_seconds, frame->self_hits);
        }
    }
    stack_tree_sum(&slice->stacks);
    free(kept);
    free(needed);
    free(standings);
}

static void copy_figures(struct slice *slice)
{
    const struct graph *graph = slice->graph;

    for (size_t i = 0; i < graph->function_count; i++) {
        const struct function *function = &graph->functions[i];

        slice->functions[i].shown = true;
        slice->functions[i].self = (struct cost){function->self_seconds, function->self_hits};
        slice->functions[i].total = (struct cost){function->total_seconds, function->total_hits};
    }
    slice->arcs = XCNEWVEC(struct arc, graph->arc_count);
    for (size_t i = 0; i < graph->arc_count; i++)
        slice->arcs[slice->arc_count++] = graph->arcs[i];
}

bool *slice_outermost_frames(const struct slice *slice)
{
    const struct stack_tree *stacks = &slice->stacks;
    uint32_t *keys = XCNEWVEC(uint32_t, stacks->count);

    for (size_t i = 0; i < stacks->count; i++)
        keys[i] = stacks->frames[i].function;

    bool *outermost = stack_tree_outermost(stacks, keys, slice->graph->function_count);
    free(keys);
    return outermost;
}

static void measure_functions(struct slice *slice)
{
    bool *outermost = slice_outermost_frames(slice);

    for (size_t i = 0; i < slice->stacks.count; i++) {
        const struct frame *frame = &slice->stacks.frames[i];
        struct slice_function *function = &slice->functions[frame->function];

        function->shown = true;
        cost_add(&function->self, frame->self_seconds, frame->self_hits);
        if (outermost[i])
            cost_add(&function->total, frame->total_seconds, frame->total_hits);
    }
    free(outermost);
}

/* A focused function's callers and callees have their calls to show, even if no sample met them. */
static void show_unsampled_functions(struct slice *slice)
{
    const struct graph *graph = slice->graph;

    for (size_t i = 0; i < graph->arc_count; i++) {
        struct slice_function *caller = &slice->functions[graph->arcs[i].caller];
        struct slice_function *callee = &slice->functions[graph->arcs[i].callee];

        if (caller->focused || callee->focused)
            caller->shown = callee->shown = true;
    }
    for (size_t i = 0; i < graph->function_count; i++) {
        struct slice_function *function = &slice->functions[i];

        function->shown =
            !function->hidden && (function->shown || function->focused || !slice->has_focus);
    }
}

static uint32_t add_arc(struct slice *slice, struct pair_map *map, uint32_t caller, uint32_t callee)
{
    uint32_t arc = pair_map_add(map, caller, callee);

    slice->arcs[arc].caller = caller;
    slice->arcs[arc].callee = callee;
    slice->arc_count = map->count;
    return arc;
}

static void keep_counted_arcs(struct slice *slice, struct pair_map *map)
{
    for (size_t i = 0; i < slice->graph->arc_count; i++) {
        const struct arc *arc = &slice->graph->arcs[i];

        if (arc->calls > 0 && slice->functions[arc->caller].shown &&
            slice->functions[arc->callee].shown) {
            uint32_t kept = add_arc(slice, map, arc->caller, arc->callee);

            slice->arcs[kept].calls = arc->calls;
        }
    }
}

static void measure_arcs(struct slice *slice)
{
    const struct stack_tree *stacks = &slice->stacks;
    uint32_t *keys = XCNEWVEC(uint32_t, stacks->count);
    struct pair_map map = {0};

    slice->arcs = XCNEWVEC(struct arc, slice->graph->arc_count + stacks->count);
    keep_counted_arcs(slice, &map);
    for (size_t i = 0; i < stacks->count; i++) {
        const struct frame *frame = &stacks->frames[i];

        keys[i] =
            frame->parent == NO_INDEX
                ? NO_INDEX
                : add_arc(slice, &map, stacks->frames[frame->parent].function, frame->function);
    }

    bool *outermost = stack_tree_outermost(stacks, keys, slice->arc_count);
    for (size_t i = 0; i < stacks->count; i++) {
        const struct frame *frame = &stacks->frames[i];

        if (outermost[i]) {
            slice->arcs[keys[i]].self_seconds += frame->self_seconds;
            slice->arcs[keys[i]].child_seconds += frame->total_seconds - frame->self_seconds;
            slice->arcs[keys[i]].hits += frame->total_hits;
        }
    }
    free(outermost);
    free(keys);
    pair_map_free(&map);
}

static int compare_arcs(const void *left, const void *right)
{
    const struct arc *a = left, *b = right;

    return a->caller != b->caller ? COMPARE(a->caller, b->caller) : COMPARE(a->callee, b->callee);
}

static void fill(struct slice *slice)
{
    const struct graph *graph = slice->graph;

    if (graph->measured) {
        keep_stacks(slice, graph->frames, graph->frame_count);
    } else {
        struct stack_tree estimate = estimate_stacks(graph);

        keep_stacks(slice, estimate.frames, estimate.count);
        stack_tree_free(&estimate);
    }
    if (slice->filter) {
        measure_functions(slice);
        show_unsampled_functions(slice);
        measure_arcs(slice);
    } else {
        copy_figures(slice);
    }
    qsort(slice->arcs, slice->arc_count, sizeof *slice->arcs, compare_arcs);
    for (size_t i = 0; i < graph->function_count; i++)
        cost_add(&slice->images[graph->functions[i].image], slice->functions[i].self.seconds,
                 slice->functions[i].self.hits);
}

struct slice *slice_create(const struct graph *graph, const struct slice_options *options,
                           struct diagnostics *diagnostics)
{
    const struct profile *profile = graph->profile;
    struct slice *slice = XCNEW(struct slice);

    slice->graph = graph;
    slice->functions = XCNEWVEC(struct slice_function, graph->function_count);
    slice->images = XCNEWVEC(struct cost, graph->image_count);
    if (!read_options(slice, options, diagnostics)) {
        slice_free(slice);
        return NULL;
    }
    if (profile->histogram_count && strcmp(profile->histograms[0].unit, "seconds") != 0)
        warning(diagnostics, "this profile measures %s: read every time in seconds as that unit",
                profile->histograms[0].unit);
    fill(slice);
    return slice;
}

void slice_free(struct slice *slice)
{
    if (!slice)
        return;
    stack_tree_free(&slice->stacks);
    free(slice->functions);
    free(slice->images);
    free(slice->arcs);
    free(slice->filter);
    free(slice);
}

const struct arc *slice_arc(const struct slice *slice, uint32_t caller, uint32_t callee)
{
    struct arc key = {.caller = caller, .callee = callee};

    return bsearch(&key, slice->arcs, slice->arc_count, sizeof key, compare_arcs);
}

bool slice_arc_is_untimed(const struct slice *slice, const struct arc *arc)
{
    return arc->caller == arc->callee ||
           (!slice_figures_from_stacks(slice) && arc_is_recursive(slice->graph, arc));
}

double slice_percent(const struct slice *slice, double seconds)
{
    return slice->whole.seconds > 0 ? 100 * seconds / slice->whole.seconds : 0;
}

/* A frame for each node. As in the graph, overhead is a root and is no part of other stacks. */
static struct frame *frames_of_nodes(const struct graph *graph)
{
    const struct profile *profile = graph->profile;
    struct frame *frames = XCNEWVEC(struct frame, profile->node_count);
    uint32_t *as_parent = XCNEWVEC(uint32_t, profile->node_count);

    for (uint32_t i = 0; i < profile->node_count; i++) {
        const struct profile_node *node = &profile->nodes[i];
        uint32_t function = graph_function_at(graph, node->at);
        uint32_t parent = node->parent == NO_INDEX ? NO_INDEX : as_parent[node->parent];
        bool overhead = graph->functions[function].kind == FUNCTION_OVERHEAD;

        frames[i] = (struct frame){.function = function, .parent = overhead ? NO_INDEX : parent};
        as_parent[i] = overhead ? parent : i;
    }
    free(as_parent);
    return frames;
}

uint32_t *slice_charged_nodes(const struct slice *slice)
{
    const struct profile *profile = slice->graph->profile;
    struct frame *frames = frames_of_nodes(slice->graph);
    uint32_t *charged = XCNEWVEC(uint32_t, profile->node_count);
    struct standing *standings = judge_stacks(slice, frames, profile->node_count);

    for (size_t i = 0; i < profile->node_count; i++)
        charged[i] = standings[i].in_focus ? standings[i].visible : NO_INDEX;
    free(standings);
    free(frames);
    return charged;
}

const char *program_name(const struct graph *graph)
{
    uint32_t executable = graph->profile->executable;

    return executable == NO_INDEX ? "profile" : graph->images[executable].label;
}

const char *program_command(const struct graph *graph)
{
    const struct profile *profile = graph->profile;

    return profile->process_count ? profile->processes[0].command : program_name(graph);
}
