/* gprofx diff: runs the pipeline on each of two profiles, and compares the graphs. */
#include "report/base/output.h"
#include "report/cli/commands.h"
#include "report/graph/notes.h"
#include "report/graph/policy.h"

#include <stdlib.h>
#include <string.h>

static bool check_options(struct options *options, struct diagnostics *diagnostics)
{
    const char *format = options->format ?: "text";

    if (options->operand_count != 2)
        return fail(diagnostics, "diff takes two profiles or folders: gprofx diff OLD NEW");
    if (strcmp(format, "text") != 0 && strcmp(format, "json") != 0)
        return fail(diagnostics, "diff writes text or json, not '%s'", format);
    if (options->view || options->focus.count || options->hide.count || options->image ||
        options->compat || options->text.reports_on & REPORT_SUM)
        return fail(diagnostics, "diff takes no --view, --focus, --hide, --image, --compat or -s");
    options_drop_text_only(options, diagnostics);
    options->diff.old_path = options->operands[0];
    options->diff.new_path = options->operands[1];
    options->diff.json = strcmp(format, "json") == 0;
    return true;
}

static bool analyse(struct analysis *analysis, char *const *operand)
{
    struct diagnostics notes = {0};

    if (!analysis_load(analysis, operand, 1) ||
        !analysis_spares(analysis, analysis->options->output, false))
        return false;
    analysis_build_graph(analysis);
    graph_add_totals(analysis->graph);
    graph_note_losses(analysis->graph, &notes);
    for (size_t i = 0; i < notes.warning_count; i++)
        warning(analysis->diagnostics, "%s: %s", *operand, notes.warnings[i]);
    diagnostics_free(&notes);
    return true;
}

int run_diff(struct options *options, const struct gprof_support *gprof,
             struct diagnostics *diagnostics)
{
    struct analysis old = {options, gprof, .diagnostics = diagnostics, .profiles_only = true},
                    new = old;
    struct output output;
    bool regressed = false;

    if (!check_options(options, diagnostics))
        return EXIT_FAILURE;
    options_finish(options, &mended_policy);

    bool done = analyse(&old, &options->operands[0]) && analyse(&new, &options->operands[1]) &&
                output_open(&output, options->output, diagnostics);
    if (done) {
        done = diff_write(output.stream, old.graph, new.graph, &options->diff, &regressed,
                          diagnostics);
        done = output_close(&output, done, diagnostics);
    }
    analysis_free(&old);
    analysis_free(&new);
    if (!done)
        return EXIT_FAILURE;
    return regressed ? DIFF_EXIT_REGRESSION : EXIT_SUCCESS;
}
