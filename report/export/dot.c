/* The call graph for Graphviz, with a cluster for each image, pruned to what a reader can take in.
 * The title says how much was left out. */
#include "report/base/array.h"
#include "report/base/escape.h"
#include "report/export/export.h"
#include "report/slice/distinct.h"
#include "report/slice/short_names.h"

#include <inttypes.h>
#include <math.h>

#define MOST_NODES 60
#define MOST_EDGES 120
#define LEAST_NODE_SHARE 0.005
#define LEAST_EDGE_SHARE 0.001
#define LONGEST_NAME 80 /* in bytes */

/* A function or an arc, by index. */
struct candidate {
    uint32_t index;
    double weight;
};

struct drawing {
    FILE *out;
    const struct slice *slice;
    bool by_calls; /* nothing was sampled */
    bool *drawn;   /* by function */
    size_t node_count;
    char **short_names;
};

static int compare_candidates(const void *left, const void *right)
{
    const struct candidate *a = left, *b = right;

    return a->weight != b->weight ? COMPARE(b->weight, a->weight) : COMPARE(a->index, b->index);
}

/* Inside a quoted label. Graphviz expands entities there, as well as backslashes. */
static void print_text(FILE *out, const char *text)
{
    char *escaped = escape_text(text);

    for (const char *at = escaped; *at; at++) {
        bool starts_character = (*at & 0xc0) != 0x80;

        if (at - escaped >= LONGEST_NAME && starts_character) {
            fputs("...", out);
            break;
        }
        if (*at == '"' || *at == '\\')
            fputc('\\', out);
        fputc(*at, out);
        if (*at == '&')
            fputs("amp;", out);
    }
    free(escaped);
}

static void print_cost(const struct drawing *drawing, struct cost cost)
{
    fprintf(drawing->out, "%s%.3f s (%.1f%%)", cost.hits < FEW_SAMPLES ? "~" : "", cost.seconds,
            slice_percent(drawing->slice, cost.seconds));
}

static void print_calls(FILE *out, uint64_t calls)
{
    fprintf(out, "%" PRIu64 " call%s", calls, calls == 1 ? "" : "s");
}

/* A function's calls, or those that it makes, so that an outermost caller has a weight too. */
static void weigh_by_calls(struct drawing *drawing, struct candidate *nodes)
{
    const struct slice *slice = drawing->slice;

    for (const struct arc *arc = slice->arcs; arc < slice->arcs + slice->arc_count; arc++) {
        nodes[arc->caller].weight += (double)arc->calls;
        nodes[arc->callee].weight += (double)arc->calls;
    }
}

static void choose_nodes(struct drawing *drawing)
{
    const struct slice *slice = drawing->slice;
    size_t count = slice->graph->function_count;
    struct candidate *nodes = XCNEWVEC(struct candidate, count);

    /* Self time counts extra, or a long chain of callers would crowd out where time is spent. */
    for (uint32_t i = 0; i < count; i++)
        nodes[i] = (struct candidate){i, slice->functions[i].total.seconds +
                                             2 * slice->functions[i].self.seconds};
    if (drawing->by_calls)
        weigh_by_calls(drawing, nodes);
    qsort(nodes, count, sizeof *nodes, compare_candidates);
    for (size_t i = 0; i < count && drawing->node_count < MOST_NODES; i++) {
        const struct slice_function *function = &slice->functions[nodes[i].index];

        if (function->shown && function->total.seconds >= LEAST_NODE_SHARE * slice->whole.seconds) {
            drawing->drawn[nodes[i].index] = true;
            drawing->node_count++;
        }
    }
    free(nodes);
}

static void print_node(const struct drawing *drawing, uint32_t index)
{
    const struct graph *graph = drawing->slice->graph;
    const struct slice_function *function = &drawing->slice->functions[index];
    const char *name = drawing->short_names[index] ?: function_name(graph, index);
    double heat = sqrt(slice_percent(drawing->slice, function->self.seconds) / 100);

    fprintf(drawing->out, "    f%" PRIu32 " [fillcolor=\"0.06 %.2f 1\", label=\"", index,
            0.8 * heat);
    print_text(drawing->out, name);
    if (function->total.seconds > 0) {
        fputs("\\ntotal ", drawing->out);
        print_cost(drawing, function->total);
    }
    if (function->self.seconds > 0) {
        fputs("\\nself ", drawing->out);
        print_cost(drawing, function->self);
    }
    if (graph->functions[index].counted) {
        fputs("\\n", drawing->out);
        print_calls(drawing->out, graph->functions[index].calls);
    }
    fputs("\"];\n", drawing->out);
}

/* Functions are in order of image, so each image's nodes follow one another. */
static void print_clusters(const struct drawing *drawing)
{
    const struct graph *graph = drawing->slice->graph;
    uint32_t image = NO_INDEX;

    for (uint32_t i = 0; i < graph->function_count; i++) {
        if (!drawing->drawn[i])
            continue;
        if (graph->functions[i].image != image) {
            fputs(image == NO_INDEX ? "" : "  }\n", drawing->out);
            image = graph->functions[i].image;
            fprintf(drawing->out, "  subgraph cluster_%" PRIu32 " {\n    label=\"", image);
            print_text(drawing->out, graph->images[image].label);
            fputs("\"; style=\"rounded,filled\"; color=gray70; fillcolor=gray96;\n", drawing->out);
        }
        print_node(drawing, i);
    }
    fputs(image == NO_INDEX ? "" : "  }\n", drawing->out);
}

static void print_edge(const struct drawing *drawing, const struct arc *arc)
{
    struct cost cost = arc_cost(arc);
    bool timed = cost.seconds > 0 && !slice_arc_is_untimed(drawing->slice, arc);

    fprintf(drawing->out, "  f%" PRIu32 " -> f%" PRIu32 " [penwidth=%.1f, %slabel=\"", arc->caller,
            arc->callee, 1 + (timed ? slice_percent(drawing->slice, cost.seconds) / 25 : 0),
            arc->calls > 0 ? "" : "style=dashed, ");
    if (timed)
        fprintf(drawing->out, " %.3f s\\n", cost.seconds);
    if (arc->calls > 0) {
        fputc(' ', drawing->out);
        print_calls(drawing->out, arc->calls);
    }
    fputs("\"];\n", drawing->out);
}

/* Draws the heaviest edges, and always the heaviest into each node. */
static void print_edges(const struct drawing *drawing)
{
    const struct slice *slice = drawing->slice;
    struct candidate *edges = XCNEWVEC(struct candidate, slice->arc_count);
    bool *reached = XCNEWVEC(bool, slice->graph->function_count);
    size_t count = 0;

    for (uint32_t i = 0; i < slice->arc_count; i++) {
        const struct arc *arc = &slice->arcs[i];

        if (drawing->drawn[arc->caller] && drawing->drawn[arc->callee])
            edges[count++] = (struct candidate){i, drawing->by_calls ? (double)arc->calls
                                                                     : arc_cost(arc).seconds};
    }
    qsort(edges, count, sizeof *edges, compare_candidates);
    for (size_t i = 0; i < count; i++) {
        const struct arc *arc = &slice->arcs[edges[i].index];
        bool heavy = edges[i].weight >= LEAST_EDGE_SHARE * slice->whole.seconds ||
                     slice_arc_is_untimed(slice, arc);

        if ((i < MOST_EDGES && heavy) || !reached[arc->callee])
            print_edge(drawing, arc);
        reached[arc->callee] |= arc->caller != arc->callee;
    }
    free(reached);
    free(edges);
}

static void print_title(const struct drawing *drawing)
{
    const struct slice *slice = drawing->slice;
    size_t functions = 0;
    double seconds = 0;

    for (size_t i = 0; i < slice->graph->function_count; i++) {
        functions += slice->functions[i].shown;
        seconds += drawing->drawn[i] ? slice->functions[i].self.seconds : 0;
    }
    fputs("  label=\"", drawing->out);
    print_text(drawing->out, program_name(slice->graph));
    if (slice->filter) {
        fputc(' ', drawing->out);
        print_text(drawing->out, slice->filter);
    }
    fprintf(drawing->out, ": %.3f s sampled; totals are %s\\n", slice->whole.seconds,
            slice->graph->measured ? "measured" : "estimated from call counts");
    fprintf(drawing->out, "%zu of %zu functions are drawn, with %.3f s of self time\";\n",
            drawing->node_count, functions, seconds);
}

bool export_dot(FILE *out, const struct slice *slice, struct diagnostics *diagnostics)
{
    size_t count = slice->graph->function_count;
    struct drawing drawing = {
        .out = out,
        .slice = slice,
        .by_calls = slice->whole.seconds == 0,
        .drawn = XCNEWVEC(bool, count),
        .short_names = shorten_function_names(slice->graph),
    };

    (void)diagnostics;
    choose_nodes(&drawing);
    fputs("digraph profile {\n"
          "  graph [fontname=\"sans-serif\", labelloc=t, newrank=true, ranksep=0.3];\n"
          "  node [fontname=\"sans-serif\", fontsize=11, shape=box, style=\"rounded,filled\"];\n"
          "  edge [fontname=\"sans-serif\", fontsize=9, color=gray40];\n",
          out);
    print_title(&drawing);
    print_clusters(&drawing);
    print_edges(&drawing);
    fputs("}\n", out);
    free_names(drawing.short_names, count);
    free(drawing.drawn);
    return true;
}
