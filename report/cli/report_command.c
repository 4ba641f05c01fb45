/* The main command: checks that the options fit together, and hands the result to one writer. */
#include "report/base/array.h"
#include "report/base/output.h"
#include "report/cli/commands.h"
#include "report/export/export.h"
#include "report/graph/notes.h"
#include "report/graph/policy.h"
#include "report/html/html.h"
#include "report/json/json.h"
#include "report/save/save.h"
#include "report/view/view.h"

#include <unistd.h>

/* Has one of the two writers. */
struct format {
    const char *name;
    bool (*write)(FILE *out, struct analysis *analysis);
    bool (*write_slice)(FILE *out, const struct slice *slice, struct diagnostics *diagnostics);
    bool binary, needs_samples;
};

static bool write_text(FILE *out, struct analysis *analysis)
{
    struct options *options = analysis->options;

    /* Scripts written for gprof expect its first line first. */
    options->text.summary = analysis->profile->process_count && !options->compat;
    analysis_build_graph(analysis);
    analysis_drop_arcs(analysis);
    return text_write(out, analysis->graph, &options->text, analysis->diagnostics);
}

static bool write_json(FILE *out, struct analysis *analysis)
{
    analysis_build_graph(analysis);
    analysis_drop_arcs(analysis);
    graph_add_totals(analysis->graph);
    graph_note_losses(analysis->graph, analysis->diagnostics);
    json_write(out, analysis->graph);
    return true;
}

static bool write_profile(FILE *out, struct analysis *analysis)
{
    return profile_save(out, analysis->profile, analysis->images, analysis->diagnostics);
}

static bool write_gmon(FILE *out, struct analysis *analysis)
{
    return analysis->gprof->write_image(out, analysis->profile, analysis->images,
                                        analysis->options->image, analysis->classic_format,
                                        analysis->diagnostics);
}

static bool write_sliced(FILE *out, struct analysis *analysis, const struct format *format)
{
    const struct options *options = analysis->options;
    const struct slice_options specs = {options->focus.words, options->hide.words,
                                        options->focus.count, options->hide.count};

    analysis_build_graph(analysis);
    graph_add_totals(analysis->graph);
    graph_note_losses(analysis->graph, analysis->diagnostics);

    struct slice *slice = slice_create(analysis->graph, &specs, analysis->diagnostics);
    if (!slice)
        return false;
    bool written = format->write_slice(out, slice, analysis->diagnostics);
    slice_free(slice);
    return written;
}

static const struct format formats[] = {
    {"text", .write = write_text},
    {"json", .write = write_json},
    {"html", .write_slice = html_write},
    {"folded", .write_slice = export_folded},
    {"callgrind", .write_slice = export_callgrind},
    {"pprof", .write_slice = export_pprof, .binary = true},
    {"dot", .write_slice = export_dot},
    {"profile", .write = write_profile, .binary = true, .needs_samples = true},
    {"gmon", .write = write_gmon, .binary = true},
};

static bool find_format(const char *name, struct format *format, struct diagnostics *diagnostics)
{
    char *known = xstrdup("");

    for (size_t i = 0; i < ARRAY_SIZE(formats); i++) {
        if (strcmp(formats[i].name, name) == 0)
            *format = formats[i];
        known = reconcat(known, known, i ? ", " : "", formats[i].name, NULL);
    }
    if (!format->name)
        fail(diagnostics, "unknown format '%s': use one of %s", name, known);
    free(known);
    return format->name != NULL;
}

/* A view is text that is not gprof's; focusing or hiding asks for one. */
static bool choose_format(const struct options *options, struct format *format,
                          struct diagnostics *diagnostics)
{
    bool sliced = options->focus.count || options->hide.count;

    if (!find_format(options->format ?: "text", format, diagnostics))
        return false;
    if (format->write == write_text && (options->view || sliced)) {
        const struct view *view = view_find(options->view ?: "tree", diagnostics);

        if (view)
            *format = (struct format){"text", NULL, view->write, false, view->needs_samples};
        return view != NULL;
    }
    if (options->view)
        return fail(diagnostics, "--view is text, and does not go with --format=%s", format->name);
    return !sliced || format->write_slice ||
           fail(diagnostics, "--focus and --hide do not go with --format=%s", format->name);
}

static bool check_options(struct options *options, const struct format *format,
                          struct diagnostics *diagnostics)
{
    const unsigned orders = REPORT_FUNCTION_ORDER | REPORT_FILE_ORDER;
    struct text_options *text = &options->text;

    if ((text->reports_on & orders) == orders)
        return fail(diagnostics,
                    "only one of --function-ordering and --file-ordering may be given");
    if (options->diff.has_threshold)
        return fail(diagnostics, "--fail-above is an option of gprofx diff");
    if (options->image && format->write != write_gmon)
        return fail(diagnostics,
                    "--image goes with --format=gmon; to see one image, use -p@%s or "
                    "--focus=@%s",
                    options->image, options->image);
    if (format->write != write_text)
        options_drop_text_only(options, diagnostics);
    return true;
}

static bool write_output(struct analysis *analysis, const struct format *format)
{
    const char *path = analysis->options->output;
    struct diagnostics *diagnostics = analysis->diagnostics;
    struct output output;
    bool written;

    if (!analysis_spares(analysis, path, format->write == write_profile) ||
        !output_open(&output, path, diagnostics))
        return false;
    if (format->binary && isatty(fileno(output.stream)))
        written =
            fail(diagnostics, "--format=%s is binary: name a file with --output", format->name);
    else if (format->write)
        written = format->write(output.stream, analysis);
    else
        written = write_sliced(output.stream, analysis, format);
    return output_close(&output, written, diagnostics);
}

static bool write_sum(const struct analysis *analysis)
{
    return analysis->gprof->write_sum(analysis->profile, analysis->images,
                                      analysis->policy->sums_by_line ? analysis->graph : NULL,
                                      analysis->classic_format, analysis->diagnostics);
}

int run_report(struct options *options, const struct gprof_support *gprof,
               struct diagnostics *diagnostics)
{
    struct format format = {0};

    if (!choose_format(options, &format, diagnostics) ||
        !check_options(options, &format, diagnostics))
        return EXIT_FAILURE;

    bool sum = options->text.reports_on & REPORT_SUM;
    struct analysis analysis = {options, gprof, diagnostics,
                                .keep_samples = sum || format.needs_samples};
    bool done = analysis_load(&analysis, options->operands, options->operand_count);
    if (done) {
        options_finish(options, analysis.policy);
        done = write_output(&analysis, &format) && (!sum || write_sum(&analysis));
    }
    analysis_free(&analysis);
    return done ? EXIT_SUCCESS : EXIT_FAILURE;
}
