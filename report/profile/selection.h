/* The filters that choose rows of the table of samples: by process, by thread and by time. They
 * narrow the profile itself, so whatever reads it obeys them. */
#ifndef REPORT_PROFILE_SELECTION_H
#define REPORT_PROFILE_SELECTION_H

#include "report/base/word_list.h"
#include "report/profile/profile.h"

/* Starts zeroed, which selects all. Of the words in one list, any may match. */
struct selection {
    struct word_list pids, ranks; /* whole numbers */
    struct word_list threads;     /* names or IDs */
    const char *from, *to;        /* seconds from the start of the run, or NULL */
    struct word_list bases;       /* profiles, which the loader takes off first */
};

/* What the loader must keep for it, of enum profile_detail. */
unsigned selection_detail(const struct selection *selection);

/* Whether it takes only a part of some process. */
bool selection_splits_processes(const struct selection *selection);

/* The options as they were typed, each after a blank. To be freed. */
char *selection_describe(const struct selection *selection);

/* Drops what is not selected, and writes the profile's notes. Fails if a filter matches nothing,
 * or the profile does not record what it needs. */
bool profile_select(struct profile *profile, const struct selection *selection,
                    struct diagnostics *diagnostics);

/* Fails, naming the option, unless every sample has its thread. */
bool profile_check_threads(const struct profile *profile, const char *option,
                           struct diagnostics *diagnostics);

#endif
