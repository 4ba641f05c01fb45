/* Turns lists of symspecs into a verdict on each function, or into a test on arcs. */
#include "report/graph/filter.h"

#include "report/base/array.h"
#include "report/graph/policy.h"
#include "report/graph/symspec.h"

/* What gprof leaves out of its tables unless asked. */
static const char *const classic_hooks[] = {
    "_gprof_mcount", "mcount", "_mcount", "__mcount", "__mcount_internal", "__mcleanup",
};

void word_list_add(struct word_list *list, const char *word)
{
    *ARRAY_PUSH(list->words, list->count, list->capacity) = word;
}

void filter_free(struct filter *filter)
{
    free(filter->include.words);
    free(filter->exclude.words);
}

static bool select_text(const struct graph *graph, const char *text, size_t length, bool *selected,
                        struct diagnostics *diagnostics)
{
    char *spec = xstrndup(text, length);
    bool any = symspec_select(graph, spec, selected);

    if (!any)
        warning(diagnostics, "'%s' matches no function in the profile", spec);
    free(spec);
    return any;
}

/* Where an arc makes no sense, gprof takes its caller. */
static bool select_list(const struct graph *graph, const struct word_list *list, bool *selected,
                        struct diagnostics *diagnostics)
{
    bool any = false;

    for (size_t i = 0; i < list->count; i++) {
        const char *text = list->words[i];
        size_t length = graph->policy->plain_symspecs ? strcspn(text, "/") : strlen(text);

        any |= select_text(graph, text, length, selected, diagnostics);
    }
    return any;
}

static bool is_classic_hook(const char *symbol)
{
    for (size_t i = 0; i < ARRAY_SIZE(classic_hooks); i++)
        if (*symbol == *classic_hooks[i] && strcmp(symbol, classic_hooks[i]) == 0)
            return true;
    return false;
}

enum verdict *filter_functions(const struct graph *graph, const struct filter *filter,
                               bool hide_hooks, struct diagnostics *diagnostics)
{
    enum verdict *verdicts = XNEWVEC(enum verdict, graph->function_count);
    bool *included = XCNEWVEC(bool, graph->function_count);
    bool *excluded = XCNEWVEC(bool, graph->function_count);
    bool matched = select_list(graph, &filter->include, included, diagnostics);
    bool restricted = graph->policy->unmatched_selects_all ? matched : filter->include.count > 0;

    select_list(graph, &filter->exclude, excluded, diagnostics);
    for (size_t i = 0; i < graph->function_count; i++) {
        if (included[i])
            verdicts[i] = VERDICT_WANTED;
        else if (excluded[i] || (hide_hooks && is_classic_hook(graph->functions[i].symbol)))
            verdicts[i] = VERDICT_VETOED;
        else
            verdicts[i] = restricted ? VERDICT_NEUTRAL : VERDICT_WANTED;
    }
    free(included);
    free(excluded);
    return verdicts;
}

struct arc_pattern {
    bool *callers, *callees;
    bool keeps;
};

struct arc_filter {
    struct arc_pattern *patterns; /* those that keep come first */
    size_t count, capacity;
    bool restricted;
};

static void override_callers(struct arc_pattern *first, const struct arc_pattern *last,
                             size_t function_count)
{
    for (struct arc_pattern *pattern = first; pattern < last; pattern++)
        if (memcmp(pattern->callers, last->callers, function_count * sizeof(bool)) == 0)
            memset(pattern->callees, false, function_count * sizeof(bool));
}

static void add_patterns(struct arc_filter *filter, const struct graph *graph,
                         const struct word_list *list, bool keeps, struct diagnostics *diagnostics)
{
    size_t first = filter->count;

    for (size_t i = 0; i < list->count; i++) {
        const char *text = list->words[i];
        const char *slash = symspec_arc_slash(text, graph->policy);

        if (!slash) {
            warning(diagnostics, "'%s' names no arc: write caller/callee", text);
            continue;
        }
        struct arc_pattern *pattern = ARRAY_PUSH(filter->patterns, filter->count, filter->capacity);
        pattern->callers = XCNEWVEC(bool, graph->function_count);
        pattern->callees = XCNEWVEC(bool, graph->function_count);
        pattern->keeps = keeps;
        bool matched =
            select_text(graph, text, (size_t)(slash - text), pattern->callers, diagnostics);
        select_text(graph, slash + 1, strlen(slash + 1), pattern->callees, diagnostics);
        if (graph->policy->last_arc_spec_wins)
            override_callers(&filter->patterns[first], pattern, graph->function_count);
        if (keeps && (matched || !graph->policy->unmatched_selects_all))
            filter->restricted = true;
    }
}

struct arc_filter *arc_filter_create(const struct graph *graph, const struct filter *filter,
                                     struct diagnostics *diagnostics)
{
    struct arc_filter *result = XCNEW(struct arc_filter);

    add_patterns(result, graph, &filter->include, true, diagnostics);
    add_patterns(result, graph, &filter->exclude, false, diagnostics);
    return result;
}

bool arc_filter_keeps(const struct arc_filter *filter, uint32_t caller, uint32_t callee)
{
    for (size_t i = 0; i < filter->count; i++)
        if (filter->patterns[i].callers[caller] && filter->patterns[i].callees[callee])
            return filter->patterns[i].keeps;
    return !filter->restricted;
}

void arc_filter_free(struct arc_filter *filter)
{
    for (size_t i = 0; i < filter->count; i++) {
        free(filter->patterns[i].callers);
        free(filter->patterns[i].callees);
    }
    free(filter->patterns);
    free(filter);
}
