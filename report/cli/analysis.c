/* Runs the stages in turn, and chooses the policy that they follow. */
#include "report/cli/analysis.h"

#include "report/graph/notes.h"
#include "report/graph/policy.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is_all_classic(const struct profile *profile)
{
    for (size_t i = 0; i < profile->source_count; i++)
        if (!profile->sources[i].classic)
            return false;
    return true;
}

static bool check_symtab(const struct analysis *analysis)
{
    uint32_t executable = analysis->profile->executable;
    enum symbol_source source = image_symbols(image_set_get(analysis->images, executable))->source;

    return source == SYMBOLS_SYMTAB || source == SYMBOLS_EXTERNAL ||
           fail(analysis->diagnostics, "%s: has no symbols; gprofx without --compat reports on it",
                analysis->profile->images[executable].path);
}

bool analysis_load(struct analysis *analysis, char *const *operands, size_t operand_count)
{
    struct options *options = analysis->options;
    const struct gprof_support *gprof = analysis->gprof;

    if (options->classic_format &&
        !gprof->parse_format(options->classic_format, &analysis->classic_format,
                             analysis->diagnostics))
        return false;
    analysis->policy = options->compat ? gprof->policy : &mended_policy;

    const struct load_options load = {
        .read_classic = gprof->read,
        .classic_format = analysis->classic_format,
        .accept_misfit = analysis->policy->accepts_misfit,
        .own_symbols = options->images.symbol_table != NULL,
        .profiles_only = analysis->profiles_only,
        .keep_samples = analysis->keep_samples,
        .progress = isatty(STDERR_FILENO) ? stderr : NULL,
    };
    analysis->profile = profile_load(operands, operand_count, &load, analysis->diagnostics);
    if (!analysis->profile)
        return false;

    /* GNU gprof cannot read our profiles, so it has no faults to reproduce on them. */
    if (!is_all_classic(analysis->profile))
        analysis->policy = &mended_policy;
    options->images.dotted_entries = analysis->policy->dotted_entries;
    options->images.skip_external_weak = analysis->policy->skips_external_weak;
    analysis->images = image_set_create(analysis->profile, &options->images, analysis->diagnostics);
    return analysis->images && (!analysis->policy->needs_symtab || check_symtab(analysis));
}

void analysis_build_graph(struct analysis *analysis)
{
    analysis->graph = graph_build(analysis->profile, analysis->images, analysis->policy,
                                  &analysis->options->graph, analysis->diagnostics);
    graph_warn_of_uncounted_images(analysis->graph, analysis->diagnostics);
}

void analysis_drop_arcs(struct analysis *analysis)
{
    if (analysis->options->text.reports_on & REPORT_SUM)
        return;
    free(analysis->profile->arcs);
    analysis->profile->arcs = NULL;
    analysis->profile->arc_count = 0;
}

static bool is_file(const char *path, const struct stat *file)
{
    struct stat other;

    return path && stat(path, &other) == 0 && other.st_dev == file->st_dev &&
           other.st_ino == file->st_ino;
}

bool analysis_spares(const struct analysis *analysis, const char *path, bool may_replace_profile)
{
    const struct profile *profile = analysis->profile;
    struct stat file;
    bool read = false;

    if (!path || stat(path, &file) != 0 || !S_ISREG(file.st_mode))
        return true;
    for (size_t i = 0; !may_replace_profile && i < profile->source_count; i++)
        read |= is_file(profile->sources[i].path, &file);
    for (size_t i = 0; i < profile->image_count; i++)
        read |= is_file(profile->images[i].path, &file) || is_file(profile->images[i].given, &file);
    return !read || fail(analysis->diagnostics,
                         "%s: this is one of the inputs; give --output another name", path);
}

void analysis_free(struct analysis *analysis)
{
    graph_free(analysis->graph);
    if (analysis->images)
        image_set_free(analysis->images);
    if (analysis->profile)
        profile_free(analysis->profile);
}
