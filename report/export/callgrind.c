/* Callgrind's format, for KCachegrind and callgrind_annotate, in microseconds.
 *
 * Unless it is a frame, inlined code is charged to the line that it was inlined at: readers take a
 * change of file for a change of function, and their totals would no longer be ours. */
#include "report/base/array.h"
#include "report/base/escape.h"
#include "report/export/common.h"
#include "report/export/export.h"
#include "report/model/groups.h"

#include <inttypes.h>

#define UNKNOWN_FILE "???"

struct writer {
    FILE *out;
    const struct model *model;
    char **names;
    bool *function_seen, *image_seen;
    double *arc_seconds; /* by arc */
    double *cut_seconds; /* by function: under a cut stack's unknown caller */
};

static void print_description(FILE *out, const char *kind, const char *text)
{
    fprintf(out, "desc: %s: ", kind);
    print_escaped(out, text);
    fputc('\n', out);
}

static void print_header(FILE *out, const struct model *model, const struct groups *sites)
{
    long long total = 0;

    for (size_t i = 0; i < sites->count; i++)
        total += microseconds(sites->items[i].cost.seconds);
    fputs("# callgrind format\nversion: 1\ncreator: gprofx " GPROFX_VERSION "\ncmd: ", out);
    print_escaped(out, program_command(model->code));
    fprintf(out, "\ndesc: Inclusive time: %s\n",
            model->measured ? "measured from stacks" : "estimated from call counts");
    fputs("desc: Calls: exact into code built with -pg, else given as 1\n", out);
    if (model->filter)
        print_description(out, "Filter", model->filter);
    for (size_t i = 0; i < model->notes.warning_count; i++)
        print_description(out, "Note", model->notes.warnings[i]);
    fprintf(out, "positions: line\nevent: us : %s in microseconds\nevents: us\nsummary: %lld\n",
            model->options.measure->noun, total);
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
    const struct code *code = writer->model->code;
    uint32_t image = code->functions[function].image, line = 0;
    const char *file = function_file(code, function, &line);
    bool seen = writer->function_seen[function];

    print_reference(writer->out, prefix, "ob", image, code->profile->images[image].path,
                    writer->image_seen[image]);
    print_reference(writer->out, prefix, "fl", function, file ? file : UNKNOWN_FILE, seen);
    print_reference(writer->out, prefix, "fn", function, writer->names[function], seen);
    writer->image_seen[image] = writer->function_seen[function] = true;
    return file ? line : 0;
}

/* The line in the function whose time it is. */
static struct source_line own_line(const struct group *site)
{
    for (size_t i = site->depth; i-- > 0;)
        if (site->place->positions[i].function == site->function)
            return site->place->positions[i].source;
    return (struct source_line){0};
}

static int compare_sites(const void *left, const void *right)
{
    const struct group *a = left, *b = right;

    return COMPARE(a->function, b->function) ?: COMPARE(own_line(a).line, own_line(b).line);
}

static void print_site(const struct writer *writer, const struct group *site)
{
    struct source_line source = own_line(site);
    uint32_t first_line = 0;
    const char *file = function_file(writer->model->code, site->function, &first_line);
    bool in_file = file && source.file && strcmp(file, source.file) == 0;

    fprintf(writer->out, "%" PRIu32 " %lld\n", in_file ? source.line : 0,
            microseconds(site->cost.seconds));
}

/* Readers take a function's total to be the sum over the arcs into it. So that recursion counts
 * once, only the arc through which a stack first enters a function is given its time. */
static void time_arcs(struct writer *writer)
{
    const struct model *model = writer->model;

    if (!model->measured) {
        for (uint32_t i = 0; i < model->graph->arc_count; i++)
            writer->arc_seconds[i] = arc_total(model, i).seconds;
        return;
    }

    const struct stack_tree *stacks = model_stacks(model);
    uint32_t *outer =
        stack_tree_outer_frames(stacks, frame_function, NULL, model->code->function_count);
    for (size_t i = 0; i < stacks->count; i++) {
        const struct frame *frame = &stacks->frames[i];

        if (frame->cut)
            writer->cut_seconds[frame->function] += frame->total.seconds;
        else if (outer[i] == NO_INDEX && frame->parent != NO_INDEX)
            writer->arc_seconds[frame->arc] += frame->total.seconds;
    }
    free(outer);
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

    for (uint32_t i = 0; i < writer->model->code->function_count; i++) {
        if (writer->cut_seconds[i] > 0 && !begun) {
            fputs("\nob=" UNKNOWN_FILE "\nfl=" UNKNOWN_FILE "\nfn=" CUT_STACK_NAME "\n",
                  writer->out);
            begun = true;
        }
        print_call(writer, 0, i, 0, writer->cut_seconds[i]);
    }
}

bool export_callgrind(FILE *out, const struct model *model, struct diagnostics *diagnostics)
{
    const struct code *code = model->code;
    struct writer writer = {
        .out = out,
        .model = model,
        .names = names_with_partial_marks(code),
        .function_seen = XCNEWVEC(bool, code->function_count),
        .image_seen = XCNEWVEC(bool, code->profile->image_count),
        .arc_seconds = XCNEWVEC(double, model->graph->arc_count),
        .cut_seconds = XCNEWVEC(double, code->function_count),
    };
    struct groups sites = model_groups(model, GROUP_LINE);
    const struct adjacency *outgoing = &model->graph->outgoing;
    size_t site = 0;

    model_warn(model, true, NULL, diagnostics);
    if (sites.count)
        qsort(sites.items, sites.count, sizeof *sites.items, compare_sites);
    time_arcs(&writer);
    print_header(out, model, &sites);
    for (uint32_t function = 0; function < code->function_count; function++) {
        if (!model->functions[function].shown)
            continue;
        fputc('\n', out);

        uint32_t line = print_function(&writer, "", function);
        fprintf(out, "%" PRIu32 " 0\n", line);
        for (; site < sites.count && sites.items[site].function == function; site++)
            print_site(&writer, &sites.items[site]);
        for (uint32_t i = outgoing->start[function]; i < outgoing->start[function + 1]; i++) {
            const struct arc *arc = &model->graph->arcs[outgoing->arcs[i]];

            print_call(&writer, line, arc->callee, arc->calls,
                       writer.arc_seconds[outgoing->arcs[i]]);
        }
    }
    print_cut_stacks(&writer);
    free(sites.items);
    free_names(writer.names, code->function_count);
    free(writer.function_seen);
    free(writer.image_seen);
    free(writer.arc_seconds);
    free(writer.cut_seconds);
    return true;
}
