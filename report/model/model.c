/* Builds the model in order: the specs, the calls, the stacks, the graph and the notes. */
#include "report/code/policy.h"
#include "report/model/aggregation.h"
#include "report/model/estimate.h"

static bool mark_functions(struct model *model, bool hiding, struct diagnostics *diagnostics)
{
    const struct word_list *specs = hiding ? &model->options.hide : &model->options.focus;
    bool *unmatched = model->unmatched + (hiding ? model->options.focus.count : 0);
    bool *selected = XCNEWVEC(bool, model->code->function_count), good = true;

    /* GNU gprof has neither option, so its policy has no say. */
    for (size_t i = 0; good && i < specs->count; i++) {
        unmatched[i] = !mended_policy.select(model->code, specs->words[i], selected);
        good =
            !unmatched[i] || model->options.specs_may_miss ||
            fail_on_spec(&model->options, (size_t)(&unmatched[i] - model->unmatched), diagnostics);
    }
    for (size_t i = 0; specs->count && i < model->code->function_count; i++)
        *(hiding ? &model->functions[i].hidden : &model->functions[i].focused) = selected[i];
    free(selected);
    return good;
}

bool fail_on_spec(const struct model_options *options, size_t spec, struct diagnostics *diagnostics)
{
    bool hiding = spec >= options->focus.count;

    return fail(diagnostics, "%s=%s matches no function in the profile (an image is written @NAME)",
                hiding ? "--hide" : "--focus",
                hiding ? options->hide.words[spec - options->focus.count]
                       : options->focus.words[spec]);
}

/* Where inlined functions are frames, a call is made by the one that holds its site. */
static uint32_t shown_caller(const struct model *model, struct location site, uint32_t real)
{
    if (!model->options.inlined || !model->measured || !model->aggregation->on_stack[real])
        return real;

    const struct place *place = code_place_at(model->code, site);
    for (size_t i = place->depth; i-- > 1;)
        if (place->positions[i].function != NO_INDEX &&
            model->functions[place->positions[i].function].shown)
            return place->positions[i].function;
    return real;
}

/* With `only_shown`, the arcs between the functions that are shown. Otherwise all, and their ends
 * become shown. */
static struct arc_list count_arcs(struct model *model, bool only_shown)
{
    const struct profile *profile = model->profile;
    struct arc_list list = {XNEWVEC(struct arc, profile->arc_count),
                            .capacity = profile->arc_count};
    uint32_t ends[LOOK_AHEAD][2];

    pair_map_reserve(&list.numbers, profile->arc_count);
    for (size_t i = 0; i < profile->arc_count + LOOK_AHEAD; i++) {
        uint32_t *end = ends[i % LOOK_AHEAD];

        if (i >= LOOK_AHEAD && end[0] != NO_INDEX && end[1] != NO_INDEX) {
            const struct profile_arc *arc = &profile->arcs[i - LOOK_AHEAD];
            uint32_t caller = only_shown ? shown_caller(model, arc->caller, end[0]) : end[0];
            struct figures *from = &model->functions[caller], *to = &model->functions[end[1]];

            if (!only_shown)
                from->shown = to->shown = true;
            if (from->shown && to->shown &&
                arc_filter_keeps(model->aggregation->arc_filter, end[0], end[1])) {
                uint32_t index = arc_list_add(&list, caller, end[1]);

                list.arcs[index].calls += arc->count;
                if (!only_shown)
                    *(from == to ? &to->recursive_calls : &to->calls) += arc->count;
            }
        }
        if (i < profile->arc_count) {
            end[0] = code_function_at(model->code, profile->arcs[i].caller);
            end[1] = code_callee_at(model->code, profile->arcs[i].callee);
            pair_map_prefetch(&list.numbers, end[0], end[1]);
        }
    }
    return list;
}

static void add_estimated_arc(void *context, uint32_t caller, uint32_t callee, uint32_t arc,
                              struct cost cost)
{
    (void)arc;
    (void)cost;
    arc_list_add(context, caller, callee);
}

/* Under --focus: what its stacks hold, and a focused function's callers and callees, which have
 * their calls to show even if no sample met them. */
static void choose_shown(struct model *model, const struct arc *arcs, size_t arc_count)
{
    const struct code *code = model->code;
    const struct stack_tree *tree = &model->aggregation->sampled;
    const struct estimate *estimate = model->aggregation->estimate;
    struct figures *functions = model->functions;
    bool has_focus = model->options.focus.count > 0;
    bool lists_all = code->options.unused_too || !model->profile->process_count;

    for (uint32_t i = 0; i < code->function_count; i++) {
        bool real = code->functions[i].kind != FUNCTION_INLINED && i != code->overhead;

        functions[i].shown = (has_focus ? real && functions[i].focused
                                        : functions[i].shown || (real && lists_all)) ||
                             (estimate && estimate_total(estimate, i).seconds > 0);
    }
    for (size_t i = 0; has_focus && i < arc_count; i++)
        if (functions[arcs[i].caller].focused || functions[arcs[i].callee].focused)
            functions[arcs[i].caller].shown = functions[arcs[i].callee].shown = true;
    for (size_t i = 0; i < tree->count; i++)
        functions[tree->frames[i].function].shown = true;
    for (size_t i = 0; model->narrowed && i < code->function_count; i++)
        functions[i].shown &= !functions[i].hidden;
}

static void add_sampled_arcs(struct stack_tree *tree, struct arc_list *list)
{
    for (size_t i = 0; i < tree->count; i++) {
        struct frame *frame = &tree->frames[i];

        if (frame->parent != NO_INDEX) {
            frame->arc = arc_list_add(list, tree->frames[frame->parent].function, frame->function);
            list->arcs[frame->arc].sampled = true;
        }
    }
}

static void aggregate(struct model *model, struct diagnostics *diagnostics)
{
    struct aggregation *aggregation = model->aggregation;
    size_t count = model->code->function_count;
    struct arc_list list = count_arcs(model, false);
    struct graph *counted = !model->measured && model->narrowed ? graph_create(list, count) : NULL;

    aggregate_stacks(model, counted);
    choose_shown(model, list.arcs, list.count);
    if (model->narrowed || (model->options.inlined && model->measured)) {
        if (!counted) {
            free(list.arcs);
            pair_map_free(&list.numbers);
        }
        list = count_arcs(model, true);
    }
    add_sampled_arcs(&aggregation->sampled, &list);
    if (counted)
        estimate_visit_arcs(aggregation->estimate, add_estimated_arc, &list);
    for (uint32_t i = 0; model->options.static_calls && i < model->profile->image_count; i++)
        if (code_is_profiled(model->code, i))
            add_static_calls(model, i, &list, diagnostics);
    model->graph = graph_create(list, count);
}

static char *describe_filters(const struct model_options *options)
{
    char *text = word_list_describe(xstrdup(options->selection ?: ""), "--focus", &options->focus);

    text = word_list_describe(text, "--hide", &options->hide);
    if (*text)
        return memmove(text, text + 1, strlen(text));
    free(text);
    return NULL;
}

struct model *model_create(const struct code *code, const struct model_options *options,
                           struct diagnostics *diagnostics)
{
    const struct profile *profile = code->profile;
    struct model *model = XNEW(struct model);

    /* A stack says which line called, but not which line the call arrived at: under -l it would
     * make arcs that no count matches. */
    *model = (struct model){
        .profile = profile,
        .code = code,
        .options = *options,
        .functions = XCNEWVEC(struct figures, code->function_count),
        .unmatched = XCNEWVEC(bool, options->focus.count + options->hide.count),
        .measured =
            profile->has_stacks && !profile->histogram_count && !code->options.spans.by_line,
        .narrowed = options->focus.count || options->hide.count,
        .filter = describe_filters(options),
        .cpu_seconds = code->histogram_ticks / code->ticks_per_second,
        .aggregation = XCNEW(struct aggregation),
    };
    model->aggregation->arc_filter = arc_filter_create(code, &options->arcs, diagnostics);
    if (!measure_check(options->measure, profile, diagnostics) ||
        !mark_functions(model, false, diagnostics) || !mark_functions(model, true, diagnostics)) {
        model_free(model);
        return NULL;
    }
    for (size_t i = 0; i < profile->process_count; i++) {
        model->cpu_seconds += seconds_from_ns(profile->processes[i].record.cpu_ns);
        model->paused_seconds += seconds_from_ns(profile->processes[i].record.paused_ns);
    }
    model->keeps_overhead = code->overhead != NO_INDEX &&
                            !model->functions[code->overhead].hidden &&
                            (!options->focus.count || model->functions[code->overhead].focused);
    aggregate(model, diagnostics);
    add_notes(model);
    return model;
}

void model_free(struct model *model)
{
    if (!model)
        return;

    struct aggregation *aggregation = model->aggregation;
    estimate_free(aggregation->estimate);
    arc_filter_free(aggregation->arc_filter);
    stack_tree_free(&aggregation->sampled);
    if (aggregation->estimated)
        stack_tree_free(aggregation->estimated);
    free(aggregation->estimated);
    free(aggregation->spots);
    free(aggregation->charges);
    free(aggregation->on_stack);
    free(aggregation->function_totals);
    free(aggregation->arc_totals);
    free(aggregation);
    graph_free(model->graph);
    diagnostics_free(&model->notes);
    free(model->functions);
    free(model->unmatched);
    free(model->filter);
    free(model);
}
