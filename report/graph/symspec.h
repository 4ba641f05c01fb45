/* Symspecs: how the command line names functions, source files, lines, images and arcs. */
#ifndef REPORT_GRAPH_SYMSPEC_H
#define REPORT_GRAPH_SYMSPEC_H

#include "report/graph/graph.h"

/* A part that is NULL, or a line of 0, matches anything. */
struct symspec {
    char *file, *function, *image;
    uint32_t line;
};

/* Every text is a symspec. */
struct symspec symspec_parse(const char *text, const struct policy *policy);

void symspec_free(struct symspec *spec);

/* The slash that divides "caller/callee", or NULL if the text names no arc. */
const char *symspec_arc_slash(const char *text, const struct policy *policy);

/* Sets `selected` for each function that the text matches, leaving the others as they are.
 * Returns whether there was one. */
bool symspec_select(const struct graph *graph, const char *text, bool *selected);

/* The same, where each function also answers to its nickname, unless that is NULL. */
bool symspec_select_nicknamed(const struct graph *graph, const char *text, char *const *nicknames,
                              bool *selected);

#endif
