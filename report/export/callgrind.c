/* Callgrind's format, for KCachegrind and callgrind_annotate, in microseconds.
 *
 * Inlined code is charged to the line that it was inlined at: readers take a change of file for a
 * change of function, and their totals would no longer be ours. */
#include "report/base/array.h"
#include "report/base/escape.h"
#include "report/export/common.h"
#include "report/export/export.h"
#include "report/view/distinct.h"
#include "report/view/sites.h"

#include <inttypes.h>

#define UNKNOWN_FILE "???"

struct writer {
    FILE *out;
    const struct slice *slice;
    char **names;
    bool *function_seen, *image_seen;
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

/* After "calls=0", callgrind_annotate would add the callee's time to the caller's own. Direct
 * recursion has no time of its own to give: readers would count it a second time. */
static void print_call(struct writer *writer, const struct arc *arc, uint32_t line)
{
    uint32_t callee_line = print_function(writer, "c", arc->callee);

    fprintf(writer->out, "calls=%" PRIu64 " %" PRIu32 "\n%" PRIu32 " %lld\n",
            arc->calls ? arc->calls : 1, callee_line, line,
            arc->caller == arc->callee ? 0 : microseconds(arc_cost(arc).seconds));
}

bool export_callgrind(FILE *out, const struct slice *slice, struct diagnostics *diagnostics)
{
    const struct graph *graph = slice->graph;
    struct writer writer = {out, slice, distinct_function_names(graph, false),
                            XCNEWVEC(bool, graph->function_count),
                            XCNEWVEC(bool, graph->image_count)};
    struct sites sites = sites_collect(slice);
    size_t site = 0, arc = 0;

    (void)diagnostics;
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
            if (slice->arcs[arc].calls || arc_cost(&slice->arcs[arc]).seconds > 0)
                print_call(&writer, &slice->arcs[arc], line);
    }
    sites_free(&sites);
    free_names(writer.names, graph->function_count);
    free(writer.function_seen);
    free(writer.image_seen);
    return true;
}
