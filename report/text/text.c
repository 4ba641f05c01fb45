/* Chooses the reports as gprof does, and prints them in its order. */
#include "report/text/text.h"

#include "report/base/escape.h"
#include "report/graph/notes.h"
#include "report/text/listing.h"

#include <inttypes.h>

/* The reports that the profile has the records for. */
static unsigned supported_reports(const struct profile *profile)
{
    unsigned reports = 0;

    for (size_t i = 0; i < profile->source_count; i++) {
        const struct profile_source *source = &profile->sources[i];

        if (!source->classic || source->histogram_records)
            reports |= REPORT_FLAT;
        if (!source->classic || source->arc_records)
            reports |= REPORT_GRAPH;
    }
    return reports;
}

bool text_needs_unused(const struct text_options *options)
{
    return options->unused ||
           options->reports_on & (REPORT_SOURCE | REPORT_FUNCTION_ORDER | REPORT_FILE_ORDER);
}

static void print_record_count(FILE *out, size_t count, const char *kind)
{
    fprintf(out, "\t%zu %s record%s\n", count, kind, count == 1 ? "" : "s");
}

static void print_file_info(struct listing *listing)
{
    const struct profile *profile = listing->graph->profile;

    listing_start_report(listing);
    for (size_t i = 0; i < profile->source_count; i++) {
        const struct profile_source *source = &profile->sources[i];

        fputs("File `", listing->out);
        print_escaped(listing->out, source->path);
        fprintf(listing->out, "' (version %" PRIu32 ") contains:\n", source->version);
        print_record_count(listing->out, source->histogram_records,
                           source->classic ? "histogram" : "sample");
        print_record_count(listing->out, source->arc_records, "call-graph");
        print_record_count(listing->out, source->block_records, "basic-block count");
    }
}

static bool print_tables(struct listing *listing, unsigned reports)
{
    const struct graph *graph = listing->graph;
    unsigned supported = supported_reports(graph->profile), missing = reports & ~supported;
    bool traditional = listing->options->traditional;

    if (graph->policy->refuses_missing_data && missing & (REPORT_FLAT | REPORT_GRAPH))
        return fail(listing->diagnostics, "%s: file is missing %s", graph->profile->sources[0].path,
                    missing & REPORT_FLAT ? "histogram" : "call-graph data");
    listing_prepare(listing);
    if (reports & REPORT_GRAPH || (traditional && supported & REPORT_GRAPH))
        listing_number(listing);

    if (listing->options->summary)
        print_summary(listing);
    if (reports & REPORT_FLAT && !traditional)
        print_flat_profile(listing);
    if (reports & REPORT_GRAPH)
        print_call_graph(listing);
    if (reports & REPORT_FLAT && traditional)
        print_flat_profile(listing);
    if (reports & REPORT_GRAPH)
        print_index(listing);
    return true;
}

static bool print_reports(struct listing *listing, unsigned reports)
{
    bool tables = reports & (REPORT_FLAT | REPORT_GRAPH);

    if (!tables || !listing->options->summary)
        graph_note_losses(listing->graph, listing->diagnostics);
    if (reports & REPORT_FILE_INFO)
        print_file_info(listing);
    if (tables && !print_tables(listing, reports))
        return false;
    if (reports & REPORT_COUNTS)
        print_execution_counts(listing);
    if (reports & REPORT_SOURCE && !print_annotated_source(listing))
        return false;
    if (reports & REPORT_FUNCTION_ORDER)
        print_function_order(listing);
    return !(reports & REPORT_FILE_ORDER) || print_file_order(listing);
}

bool text_write(FILE *out, const struct graph *graph, const struct text_options *options,
                struct diagnostics *diagnostics)
{
    struct listing listing = {out, graph, options, .diagnostics = diagnostics};
    unsigned defaults = supported_reports(graph->profile) ?: REPORT_COUNTS;

    if (graph->profile->block_count && !options->by_line && options->reports_on != REPORT_SUM)
        warning(diagnostics, "%s: basic-block counts are shown only with -l",
                graph->profile->sources[0].path);

    bool written = print_reports(&listing, options->reports_on ?: defaults & ~options->reports_off);
    listing_free(&listing);
    return written;
}
