/* gprof's filters of functions: symspecs to include and to exclude. */
#ifndef COMPAT_GPROF_LISTING_VERDICTS_H
#define COMPAT_GPROF_LISTING_VERDICTS_H

#include "report/base/word_list.h"
#include "report/code/code.h"

enum verdict {
    VERDICT_NEUTRAL, /* shown only for a caller's sake */
    VERDICT_WANTED,  /* included; or nothing is included and it is not excluded */
    VERDICT_VETOED,  /* excluded and not included */
};

/* A verdict for each function, to be freed. `hide_hooks` also excludes the profiler's own code in
 * a classic profile. */
enum verdict *judge_functions(const struct code *code, const struct spec_lists *specs,
                              bool hide_hooks, struct diagnostics *diagnostics);

#endif
