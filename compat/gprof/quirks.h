/* GNU gprof's ways, faults included, behind --compat: a policy for the reporter, changes to its
 * options, and switches for the listing. Nothing in report/ knows of them. */
#ifndef COMPAT_GPROF_QUIRKS_H
#define COMPAT_GPROF_QUIRKS_H

#include "report/cli/options.h"
#include "report/code/policy.h"
#include "report/code/symspec.h"

extern const struct policy gnu_policy;

/* Where the listing differs from ours. */
struct quirks {
    bool counts_nameless;         /* time outside every symbol has no row, but is part of 100% */
    bool truncates_bins;          /* a bin's width is rounded down to an even number of bytes */
    bool hides_unentered_cycles;  /* no entry for a cycle without an outside caller, or under -l */
    bool index_omits_callers;     /* the index lists only what has calls or self time */
    bool cuts_tags;               /* "[10000]" loses its bracket */
    bool arc_names_caller;        /* where an arc makes no sense, its caller is taken */
    bool unmatched_selects_all;   /* an include that matches nothing is as none at all */
    bool uncalled_is_executed;    /* in the summary of -A */
    bool copies_source_bytes;     /* -A keeps CRs and a missing last newline */
    bool mixes_unknown_files;     /* -C sorts functions without a file in among the others */
    bool careless_labels;         /* "Ts/call" without time, and "seconds" for any unit */
    bool ordering_loses_function; /* -r can leave a function out, or name one twice */
    bool objects_by_first_symbol; /* -R finds an object only by the first symbol listed for it */
    bool refuses_missing_data;    /* a report without its histogram or arcs is an error */
    bool silent_on_estimate;      /* the call graph does not say where its totals come from */
};

/* All are false unless the code follows GNU's policy. */
const struct quirks *quirks_of(const struct code *code);

/* Changes the options as GNU's policy needs, for a profile that is loaded. */
void gnu_adjust_options(struct options *options);

/* Refuses a stripped executable. */
bool gnu_check_images(const struct profile *profile, struct image_set *images,
                      struct diagnostics *diagnostics);

uint64_t gnu_bin_bytes(const struct profile_histogram *histogram);

/* Sizes are ignored: a symbol reaches to the next one that survives. */
void gnu_list_spans(struct image *image, const struct span_options *options,
                    struct span_list *list);

/* Mangled names only, split at any colon, and no images. */
struct symspec gnu_parse_symspec(const char *text);

#endif
