/* Turns lists of symspecs into a verdict on each function. */
#include "compat/gprof/listing/verdicts.h"

#include "compat/gprof/quirks.h"

/* What gprof leaves out of its tables unless asked. */
static const char *const classic_hooks[] = {
    "_gprof_mcount", "mcount", "_mcount", "__mcount", "__mcount_internal", "__mcleanup",
};

static bool select_list(const struct code *code, const struct word_list *list, bool *selected,
                        struct diagnostics *diagnostics)
{
    bool any = false;

    for (size_t i = 0; i < list->count; i++) {
        const char *text = list->words[i];
        size_t length = quirks_of(code)->arc_names_caller ? strcspn(text, "/") : strlen(text);

        any |= symspec_select_or_warn(code, text, length, selected, diagnostics);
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

enum verdict *judge_functions(const struct code *code, const struct spec_lists *specs,
                              bool hide_hooks, struct diagnostics *diagnostics)
{
    enum verdict *verdicts = XNEWVEC(enum verdict, code->function_count);
    bool *included = XCNEWVEC(bool, code->function_count);
    bool *excluded = XCNEWVEC(bool, code->function_count);
    bool matched = select_list(code, &specs->include, included, diagnostics);
    bool restricted = quirks_of(code)->unmatched_selects_all ? matched : specs->include.count > 0;

    select_list(code, &specs->exclude, excluded, diagnostics);
    for (size_t i = 0; i < code->function_count; i++) {
        if (included[i])
            verdicts[i] = VERDICT_WANTED;
        else if (excluded[i] || (hide_hooks && is_classic_hook(code->functions[i].symbol)))
            verdicts[i] = VERDICT_VETOED;
        else
            verdicts[i] = restricted ? VERDICT_NEUTRAL : VERDICT_WANTED;
    }
    free(included);
    free(excluded);
    return verdicts;
}
