/* The pipeline that every command runs: profiles, then images, then the graph. */
#ifndef REPORT_CLI_ANALYSIS_H
#define REPORT_CLI_ANALYSIS_H

#include "report/cli/cli.h"
#include "report/cli/options.h"

struct analysis {
    struct options *options;
    const struct gprof_support *gprof;
    struct diagnostics *diagnostics;
    bool keep_samples;
    bool profiles_only;

    /* Set by analysis_load. */
    enum classic_format classic_format;
    const struct policy *policy;
    struct profile *profile;
    struct image_set *images;

    struct graph *graph; /* set by analysis_build_graph */
};

bool analysis_load(struct analysis *analysis, char *const *operands, size_t operand_count);

/* The options must be finished. */
void analysis_build_graph(struct analysis *analysis);

/* Frees the profile's arcs, which a large graph's report would otherwise carry twice. They stay
 * if -s is to write them. */
void analysis_drop_arcs(struct analysis *analysis);

/* Fails if the path is one of the files that were read. Profiles may be exempt. */
bool analysis_spares(const struct analysis *analysis, const char *path, bool may_replace_profile);

void analysis_free(struct analysis *analysis);

#endif
