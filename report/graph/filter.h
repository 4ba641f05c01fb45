/* gprof's filters: symspecs to include and to exclude, applied to functions or to arcs. */
#ifndef REPORT_GRAPH_FILTER_H
#define REPORT_GRAPH_FILTER_H

#include "report/base/error.h"
#include "report/graph/graph.h"

/* The texts belong to the command line. */
struct word_list {
    const char **words;
    size_t count, capacity;
};

void word_list_add(struct word_list *list, const char *word);

struct filter {
    struct word_list include, exclude;
};

void filter_free(struct filter *filter);

enum verdict {
    VERDICT_NEUTRAL, /* shown only for a caller's sake */
    VERDICT_WANTED,  /* included; or nothing is included and it is not excluded */
    VERDICT_VETOED,  /* excluded and not included */
};

/* A verdict for each function, to be freed. `hide_hooks` also excludes the profiler's own code in
 * a classic profile. */
enum verdict *filter_functions(const struct graph *graph, const struct filter *filter,
                               bool hide_hooks, struct diagnostics *diagnostics);

struct arc_filter;

/* Texts that are not "caller/callee" are passed over. */
struct arc_filter *arc_filter_create(const struct graph *graph, const struct filter *filter,
                                     struct diagnostics *diagnostics);

bool arc_filter_keeps(const struct arc_filter *filter, uint32_t caller, uint32_t callee);

void arc_filter_free(struct arc_filter *filter);

#endif
