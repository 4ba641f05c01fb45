/* GNU gprof's ways, faults included, as the policy behind --compat. */
#ifndef COMPAT_GPROF_QUIRKS_H
#define COMPAT_GPROF_QUIRKS_H

#include "report/graph/policy.h"

extern const struct policy gnu_policy;

/* Sizes are ignored: a symbol reaches to the next one that survives. */
void gnu_list_spans(struct image *image, const struct span_options *options,
                    struct span_list *list);

#endif
