/* gprofx diff: runs the pipeline on each of two profiles, and compares the models. */
#include "report/base/output.h"
#include "report/cli/commands.h"

static bool check_options(struct options *options, struct diagnostics *diagnostics)
{
    const char *format = options->format ?: "text";

    if (options->operand_count != 2)
        return fail(diagnostics, "diff takes two profiles or folders: gprofx diff OLD NEW");
    if (strcmp(format, "text") != 0 && strcmp(format, "json") != 0)
        return fail(diagnostics, "diff writes text or json, not '%s'", format);
    if (options->view || options->image || options->compat ||
        options->listing.reports_on & REPORT_SUM)
        return fail(diagnostics, "diff takes no --view, --image, --compat or -s");
    options_drop_listing(options, diagnostics);
    options->diff.old_path = options->operands[0];
    options->diff.new_path = options->operands[1];
    options->diff.json = strcmp(format, "json") == 0;
    return true;
}

static struct analysis *analyse(char *const *operand, struct options *options,
                                const struct gprof_support *gprof, struct diagnostics *diagnostics)
{
    const struct needs needs = {.no_executable = true, .specs_may_miss = true};
    struct analysis *analysis = analysis_create(operand, 1, needs, options, gprof, diagnostics);

    if (analysis && analysis_spares(analysis, options->output, false, diagnostics))
        return analysis;
    analysis_free(analysis);
    return NULL;
}

/* A function may be new, or gone. */
static bool check_specs(const struct model *old, const struct model *new,
                        struct diagnostics *diagnostics)
{
    for (size_t i = 0; i < old->options.focus.count + old->options.hide.count; i++)
        if (old->unmatched[i] && new->unmatched[i])
            return fail_on_spec(new, i, diagnostics);
    return true;
}

int run_diff(struct options *options, const struct gprof_support *gprof,
             struct diagnostics *diagnostics)
{
    if (!check_options(options, diagnostics))
        return EXIT_FAILURE;

    struct analysis *old = analyse(&options->operands[0], options, gprof, diagnostics);
    struct analysis *new = old ? analyse(&options->operands[1], options, gprof, diagnostics) : NULL;
    struct output output;
    bool regressed = false;
    bool done = new &&check_specs(old->model, new->model, diagnostics) &&
                output_open(&output, options->output, diagnostics);

    if (done) {
        done = diff_write(output.stream, old->model, new->model, &options->diff, &regressed,
                          diagnostics);
        done = output_close(&output, done, diagnostics);
    }
    analysis_free(old);
    analysis_free(new);
    if (!done)
        return EXIT_FAILURE;
    return regressed ? DIFF_EXIT_REGRESSION : EXIT_SUCCESS;
}
