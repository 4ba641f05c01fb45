/* Turns each "caller/callee" into two sets of functions. */
#include "report/model/arc_filter.h"

#include "report/code/policy.h"
#include "report/code/symspec.h"

static void add_patterns(struct arc_filter *filter, const struct code *code,
                         const struct word_list *list, bool keeps, struct diagnostics *diagnostics)
{
    for (size_t i = 0; i < list->count; i++) {
        const char *text = list->words[i], *slash = code->policy->arc_slash(text);

        if (!slash) {
            warning(diagnostics, "'%s' names no arc: write caller/callee", text);
            continue;
        }
        struct arc_pattern *pattern = ARRAY_PUSH(filter->patterns, filter->count, filter->capacity);
        *pattern = (struct arc_pattern){XCNEWVEC(bool, code->function_count),
                                        XCNEWVEC(bool, code->function_count), keeps};
        symspec_select_or_warn(code, text, (size_t)(slash - text), pattern->callers, diagnostics);
        symspec_select_or_warn(code, slash + 1, strlen(slash + 1), pattern->callees, diagnostics);
        filter->restricted |= keeps;
    }
}

struct arc_filter *arc_filter_create(const struct code *code, const struct spec_lists *specs,
                                     struct diagnostics *diagnostics)
{
    struct arc_filter *filter = XCNEW(struct arc_filter);

    add_patterns(filter, code, &specs->include, true, diagnostics);
    add_patterns(filter, code, &specs->exclude, false, diagnostics);
    if (code->policy->amend_arc_filter)
        code->policy->amend_arc_filter(filter, code->function_count);
    return filter;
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
