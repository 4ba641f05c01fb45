/* Functions with the same code, which a compiler or a linker has folded into one address. */
#ifndef REPORT_CODE_FOLDED_H
#define REPORT_CODE_FOLDED_H

#include "report/code/span.h"

/* Each symbol that lost a span to another function's, by address. Other names for one function,
 * such as libc's pow and __pow, are not among them. The caller frees the array. */
struct symbol *list_folded(struct image *image, const struct span_list *list, size_t *count);

/* Those at one address: the first, or NULL, and in `count` how many. */
const struct symbol *folded_at(const struct symbol *folded, size_t *count, uint64_t address);

#endif
