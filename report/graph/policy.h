/* Every point at which GNU gprof does something that we mend. The reporter asks a policy and
 * never knows whose it is: ours is below, and GNU's is in compat/gprof/. */
#ifndef REPORT_GRAPH_POLICY_H
#define REPORT_GRAPH_POLICY_H

#include "report/graph/span.h"

struct policy {
    /* Chooses among an image's symbols, and says how far each reaches. */
    void (*list_spans)(struct image *image, const struct span_options *options,
                       struct span_list *list);
    bool (*line_at)(struct image *image, uint64_t address, struct source_line *source);

    /* Adds a histogram's samples, each worth `weight`, to the ticks of spans that leave no gap. */
    void (*spread_samples)(const struct profile_histogram *histogram, double weight,
                           struct span_list *list);
    uint64_t (*bin_bytes)(const struct profile_histogram *histogram);

    /* The rest are false in our own policy. */
    bool accepts_misfit;          /* reports a classic profile of another executable */
    bool needs_symtab;            /* refuses a stripped executable */
    bool dotted_entries;          /* ppc64 ELFv1 functions are called ".name" */
    bool keeps_versions;          /* names a function "name@@VERSION" */
    bool skips_external_weak;     /* in a table from -S, lines of class W are passed over */
    bool drops_nameless;          /* calls and time outside every symbol get no row */
    bool numbers_unused;          /* unused symbols take up numbers in the call graph */
    bool first_rate_only;         /* every histogram counts at the rate of the first */
    bool hides_unentered_cycles;  /* no entry for a cycle without an outside caller, or under -l */
    bool index_omits_callers;     /* the index lists only what has calls or self time */
    bool cuts_tags;               /* "[10000]" loses its bracket */
    bool plain_symspecs;          /* mangled names only, split at any colon, and no images */
    bool unmatched_selects_all;   /* an include that matches nothing is as none at all */
    bool last_arc_spec_wins;      /* of two arc symspecs with one caller, the first is lost */
    bool misses_calls;            /* -c reads only .text, and on x86-64 only calls forwards */
    bool uncalled_is_executed;    /* in the summary of -A */
    bool copies_source_bytes;     /* -A keeps CRs and a missing last newline */
    bool mixes_unknown_files;     /* -C sorts functions without a file in among the others */
    bool careless_labels;         /* "Ts/call" without time, and "seconds" for any unit */
    bool sums_by_line;            /* -s turns on -l, and sums arcs by symbol */
    bool ordering_loses_function; /* -r can leave a function out, or name one twice */
    bool objects_by_first_symbol; /* -R finds an object only by the first symbol listed for it */
    bool refuses_missing_data;    /* a report without its histogram or arcs is an error */
    bool silent_on_estimate;      /* the call graph does not say where its totals come from */
};

extern const struct policy mended_policy;

#endif
