/* Gives things the shortest names that keep them apart. */
#ifndef REPORT_CODE_DISTINCT_H
#define REPORT_CODE_DISTINCT_H

#include "report/code/code.h"

/* An item's name, to be freed, with more detail at each level. NULL at level 0 leaves it out. */
typedef char *name_speller(const void *context, size_t item, int level);

/* Moves items that share a name up a level until they differ. Items that are alike even at the
 * last level count as one thing, and stay low. */
char **distinct_names(size_t count, int levels, name_speller *spell, const void *context);

enum name_detail {
    BY_NAME,
    BY_IMAGE,
    BY_KIND, /* an inlined function is marked */
    BY_FILE,
    BY_ADDRESS,
};

/* For formats that know a function only by its name. The names are escaped. All have the `least`
 * detail, and namesakes get more until they differ. */
char **distinct_function_names(const struct code *code, enum name_detail least);

void free_names(char **names, size_t count);

#endif
