/* Callgrind's format, for KCachegrind and callgrind_annotate, in microseconds.
 *
 * Inlined code is charged to the line that it was inlined at: readers take a change of file for a
 * change of function, and their totals would no longer be ours. */
#include "report/base/array.h"
#include "report/base/escape.h"
#include "report/export/common.h"
#include "report/export/export.h"
#include "report/slice/distinct.h"
#include "report/slice/sites.h"

#include <inttypes.h>

#define UNKNOWN_FILE "???"

struct writer {
    FILE *out;
    const struct slice *slice;
    char **names;
    bool *function_seen, *image_seen;
    double *arc_seconds; /* by arc of the slice */
    double *cut_seconds; /* by function: under a cut stack's unknown caller */
};

static void print_header(FILE *out, const struct slice *slice, const struct sites *sites)
{
    long long total = 0;

    for (size_t i = 0; i < sites->count; i++)
        total += microseconds(sites->items[i].cost.seconds);
    fputs("# callgrind format\nversion: 1\ncreator: gprofx " GPROFX_VERSION "\ncmd: ", out);
    print_escaped(out, program_command(slice->graph));
    fprintf(out, "\ndesc: Inclusive time: %s\n",
            slice->graph->measured ? "measured from stacks" : "estimated from call counts");
    fputs("desc: Calls: exact into code built with -pg, else given as 1\n"
          "positions: line\nevent: us : CPU time in microseconds\nevents: us\n",
          out);
    fprintf(out, "summary: %lld\n", total);
}

/* "key=(number) name" the first time, and "key=(number)" after that. Every name gets a number, so
 * that one which itself starts with a parenthesis cannot be misread. */
static void print_reference(FILE *out, const char *prefix, const char *key, uint32_t index,
                            const char *name, bool seen)
{
    fprintf(out, "%s%s=(%" PRIu32 ")", prefix, key, index + 1);
    if (!seen) {
        fputc(' ', out);
        print_escaped(out, name);
    }
    fputc('\n', out);
}

/* Names a function's image, file and self, after `prefix`. Returns its first line, or 0. */
static uint32_t print_function(struct writer *writer, const char *prefix, uint32_t function)
{
    const struct graph *graph = writer->slice->graph;
    uint32_t image = graph->functions[function].image, line = 0;
    const char *file = function_file(graph, function, &line);
    bool seen = writer->function_seen[function];

    print_reference(writer->out, prefix, "ob", image, graph->profile->images[image].path,
                    writer->image_seen[image]);
    print_reference(writer->out, prefix, "fl", function, file ? file : UNKNOWN_FILE, seen);
    print_reference(writer->out, prefix, "fn", function, writer->names[function], seen);
    writer->image_seen[image] = writer->function_seen[function] = true;
    return file ? line : 0;
}

static void print_site(const struct writer *writer, const struct site *site)
{
    struct source_line source =
        site->inlined_count ? site->inlined[site->inlined_count - 1].site : site->source;
    uint32_t first_line = 0;
    const char *file = function_file(writer->slice->graph, site->function, &first_line);
    bool in_file = file && source.file && strcmp(file, source.file) == 0;

    fprintf(writer->out, "%" PRIu32 " %lld\n", in_file ? source.line : 0,
            microseconds(site->cost.seconds));
}

/* Readers take a function's total to be the sum over the arcs into it. So that recursion counts
 * once, only the arc through which a stack first enters a function is given its time. */
static void time_arcs(struct writer *writer)
{
    const struct slice *slice = writer->slice;
    const struct frame *frames = slice->stacks.frames;

    if (!slice_figures_from_stacks(slice)) {
        for (size_t i = 0; i < slice->arc_count; i++)
            if (!slice_arc_is_untimed(slice, &slice->arcs[i]))
                writer->arc_seconds[i] = arc_cost(&slice->arcs[i]).seconds;
        return;
    }

    bool *outermost = slice_outermost_frames(slice);
    for (size_t i = 0; i < slice->stacks.count; i++) {
        const struct frame *frame = &frames[i];

        if (frame->cut) {
            writer->cut_seconds[frame->function] += frame->total_seconds;
        } else if (outermost[i] && frame->parent != NO_INDEX) {
            const struct arc *arc =
                slice_arc(slice, frames[frame->parent].function, frame->function);

            writer->arc_seconds[arc - slice->arcs] += frame->total_seconds;
        }
    }
    free(outermost);
}

/* After "calls=0", callgrind_annotate would add the callee's time to the caller's own. */
static void print_call(struct writer *writer, uint32_t line, uint32_t callee, uint64_t calls,
                       double seconds)
{
    if (!calls && seconds == 0)
        return;

    uint32_t callee_line = print_function(writer, "c", callee);
    fprintf(writer->out, "calls=%" PRIu64 " %" PRIu32 "\n%" PRIu32 " %lld\n", calls ?: 1,
            callee_line, line, microseconds(seconds));
}

static void print_cut_stacks(struct writer *writer)
{
    bool begun = false;

    for (uint32_t i = 0; i < writer->slice->graph->function_count; i++) {
        if (writer->cut_seconds[i] > 0 && !begun) {
            fputs("\nob=" UNKNOWN_FILE "\nfl=" UNKNOWN_FILE "\nfn=" CUT_STACK_NAME "\n",
                  writer->out);
            begun = true;
        }
        print_call(writer, 0, i, 0, writer->cut_seconds[i]);
    }
}

bool export_callgrind(FILE *out, const struct slice *slice, struct diagnostics *diagnostics)
{
    const struct graph *graph = slice->graph;
    struct writer writer = {
        .out = out,
        .slice = slice,
        .names = distinct_function_names(graph, false),
        .function_seen = XCNEWVEC(bool, graph->function_count),
        .image_seen = XCNEWVEC(bool, graph->image_count),
        .arc_seconds = XCNEWVEC(double, slice->arc_count),
        .cut_seconds = XCNEWVEC(double, graph->function_count),
    };
    struct sites sites = sites_collect(slice);
    size_t site = 0, arc = 0;

    (void)diagnostics;
    time_arcs(&writer);
    print_header(out, slice, &sites);
    for (uint32_t function = 0; function < graph->function_count; function++) {
        if (!slice->functions[function].shown)
            continue;
        fputc('\n', out);

        uint32_t line = print_function(&writer, "", function);
        fprintf(out, "%" PRIu32 " 0\n", line);
        for (; site < sites.count && sites.items[site].function == function; site++)
            print_site(&writer, &sites.items[site]);
        for (; arc < slice->arc_count && slice->arcs[arc].caller == function; arc++)
            print_call(&writer, line, slice->arcs[arc].callee, slice->arcs[arc].calls,
                       writer.arc_seconds[arc]);
    }
    print_cut_stacks(&writer);
    sites_free(&sites);
    free_names(writer.names, graph->function_count);
    free(writer.function_seen);
    free(writer.image_seen);
    free(writer.arc_seconds);
    free(writer.cut_seconds);
    return true;
}
