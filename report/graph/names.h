/* The names of a graph's images and functions. */
#ifndef REPORT_GRAPH_NAMES_H
#define REPORT_GRAPH_NAMES_H

#include "report/graph/graph.h"

struct name_options {
    bool mangled;
    int demangling_style; /* one of libiberty's; 0 leaves the choice to it */

    /* Or NULL. Gives names, or NULLs, to use in place of the demangled ones. */
    char **(*shorten)(const char *const *symbols, size_t count);
};

/* Gives each of the graph's images a label that no other has. */
void label_images(struct graph *graph);

struct name_cache *name_cache_create(const struct graph *graph, const struct name_options *options);
void name_cache_free(struct name_cache *names);

#endif
