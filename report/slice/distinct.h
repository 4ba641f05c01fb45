/* Gives things the shortest names that keep them apart. */
#ifndef REPORT_SLICE_DISTINCT_H
#define REPORT_SLICE_DISTINCT_H

#include "report/graph/graph.h"

/* An item's name, to be freed, with more detail at each level. NULL at level 0 leaves it out. */
typedef char *name_speller(const void *context, size_t item, int level);

/* Moves items that share a name up a level until they differ. Items that are alike even at the
 * last level count as one thing, and stay low. */
char **distinct_names(size_t count, int levels, name_speller *spell, const void *context);

/* For formats that know a function only by its name. The names are escaped. Namesakes gain
 * "@image", then their source file, then their address; `with_image` starts all at "@image". */
char **distinct_function_names(const struct graph *graph, bool with_image);

void free_names(char **names, size_t count);

#endif
