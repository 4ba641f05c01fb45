/* Stacks for a profile that has none, by gprof's assumption that all calls cost the same. */
#ifndef REPORT_SLICE_ESTIMATED_STACKS_H
#define REPORT_SLICE_ESTIMATED_STACKS_H

#include "report/graph/stack_tree.h"

/* Each function's self time is kept whole, and divided among the paths to it by call counts. No
 * path repeats a function. Paths too thin or deep to follow become cut stacks. Totals are not
 * summed. */
struct stack_tree estimate_stacks(const struct graph *graph);

#endif
