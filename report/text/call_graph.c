/* The call graph: an entry for each function, between its callers and its callees, and one for
 * each cycle. Other tools parse these lines, so no column is ever added. */
#include "report/base/array.h"
#include "report/base/digits.h"
#include "report/text/listing.h"

#define LINE_MAX_BYTES (8 * DIGITS_MAX)
#define TAG_WIDTH 6
#define INDENT 13

struct printer {
    const struct listing *listing;
    const struct graph *graph;
    double total;
    int children_width;
    char *references; /* every function's, end to end */
    size_t *reference_start;
    struct ranked *ranked;
};

/* An arc, or a member of a cycle, with what orders it. */
struct ranked {
    double time;
    uint64_t calls;
    uint32_t index, place;
    int group; /* a call to itself, calls inside a cycle, and then those with a time */
};

static const char explanation[] =
    "\n"
    " Each entry is the function on its [numbered] line, below its callers and above\n"
    " its callees. Entries are sorted by total time.\n"
    "\n"
    " The function  % time is its total, as a share of the whole. self is the time in\n"
    "               its own code, children that in all it called. called counts calls\n"
    "               from other functions, + those from itself.\n"
    " A caller      the function's self and children time on behalf of that caller,\n"
    "               and that caller's calls / all calls.\n"
    " A callee      the callee's self and children time on behalf of the function,\n"
    "               and the function's calls / all the callee's calls.\n"
    " 0/0           an arc seen in sampled stacks, along which no call was counted.\n"
    " spontaneous   no caller is known.\n"
    " cycle         functions that lead to each other. They also have an entry as a\n"
    "               whole, with calls from outside + calls between members.\n";

static void end_line(const struct printer *printer, const char *line, const char *end,
                     uint32_t function)
{
    const size_t *start = &printer->reference_start[function];

    fwrite_unlocked(line, 1, (size_t)(end - line), printer->listing->out);
    fwrite_unlocked(printer->references + start[0], 1, start[1] - start[0], printer->listing->out);
}

static char *put_share(const struct printer *printer, char *at, struct share share)
{
    double rate = printer->graph->ticks_per_second;

    at = put_spaces(put_fixed(at, share.self / rate, 7, 2), 1);
    return put_spaces(put_fixed(at, share.children / rate, printer->children_width, 2), 1);
}

static char *put_calls(char *at, uint64_t calls, uint64_t recursive_calls)
{
    at = put_count(at, calls, 7);
    return recursive_calls ? put_count(put_text(at, "+"), recursive_calls, -7) : put_spaces(at, 8);
}

/* The estimate has no time for calls inside a cycle; stacks do. */
static bool has_time(const struct graph *graph, const struct arc *arc)
{
    return graph->measured ? arc->caller != arc->callee || !arc->counted : !arc_is_recursive(graph, arc);
}

static uint64_t calls_out_of(const struct graph *graph, const struct arc *arc)
{
    if (!graph->measured)
        return node_calls(graph, unit_node(graph, arc->callee));
    return arc->counted || !arc->sampled ? node_calls(graph, arc->callee) : 0;
}

static void print_arc(const struct printer *printer, uint32_t index, bool as_caller)
{
    const struct graph *graph = printer->graph;
    const struct arc *arc = &graph->arcs[index];
    char line[LINE_MAX_BYTES], *at = put_spaces(line, INDENT);

    if (has_time(graph, arc)) {
        at = put_share(printer, at, printer->listing->timing.arcs[index]);
        at = put_count(put_text(put_count(at, arc->calls, 7), "/"), calls_out_of(graph, arc), -7);
    } else {
        at = put_calls(put_spaces(at, 9 + (size_t)printer->children_width), arc->calls, 0);
    }
    end_line(printer, line, put_spaces(at, 5), as_caller ? arc->caller : arc->callee);
}

static int compare_ranks(const struct ranked *left, const struct ranked *right)
{
    if (left->group != right->group)
        return COMPARE(left->group, right->group);
    return COMPARE(left->time, right->time) ?: COMPARE(left->calls, right->calls);
}

static int compare_rising(const void *left_pointer, const void *right_pointer)
{
    const struct ranked *left = left_pointer, *right = right_pointer;

    return compare_ranks(left, right) ?: COMPARE(left->place, right->place);
}

static int compare_falling(const void *left_pointer, const void *right_pointer)
{
    const struct ranked *left = left_pointer, *right = right_pointer;

    return compare_ranks(right, left) ?: COMPARE(left->place, right->place);
}

/* The heaviest arcs stand nearest to the function's own line. */
static void print_arcs(const struct printer *printer, uint32_t function, bool as_callers)
{
    const struct graph *graph = printer->graph;
    const struct adjacency *list = as_callers ? &graph->incoming : &graph->outgoing;
    uint32_t count = list->start[function + 1] - list->start[function];

    for (uint32_t i = 0; i < count; i++) {
        uint32_t index = list->arcs[list->start[function] + i];
        const struct arc *arc = &graph->arcs[index];

        printer->ranked[i] =
            (struct ranked){share_sum(printer->listing->timing.arcs[index]), arc->calls, index, i,
                            arc->caller == arc->callee ? 0 : 1 + has_time(graph, arc)};
    }
    qsort(printer->ranked, count, sizeof *printer->ranked,
          as_callers ? compare_rising : compare_falling);
    for (uint32_t i = 0; i < count; i++)
        print_arc(printer, printer->ranked[i].index, as_callers);
    if (as_callers && !count)
        fprintf(printer->listing->out, "%*s<spontaneous>\n", 42 + printer->children_width, "");
}

/* The tag, the percentage and the two times. */
static char *put_primary(const struct printer *printer, char *line, uint32_t node)
{
    struct share share = printer->listing->timing.propagated[node];
    char *at = listing_put_tag(printer->listing, line, node);

    if (at < line + TAG_WIDTH)
        at = put_spaces(at, (size_t)(line + TAG_WIDTH - at));
    if (printer->graph->policy->cuts_tags)
        at = line + TAG_WIDTH;
    at = put_fixed(put_spaces(at, 1), 100 * share_sum(share) / printer->total, 5, 1);
    return put_share(printer, put_spaces(at, 1), share);
}

static void print_function_entry(const struct printer *printer, uint32_t index)
{
    const struct function *function = &printer->graph->functions[index];
    char line[LINE_MAX_BYTES], *at = put_primary(printer, line, index);

    print_arcs(printer, index, true);
    at = function->calls ? put_calls(at, node_calls(printer->graph, index), function->self_calls)
                         : put_spaces(at, 15);
    end_line(printer, line, put_spaces(at, 1), index);
    print_arcs(printer, index, false);
}

static void print_cycle_entry(const struct printer *printer, uint32_t node)
{
    const struct graph *graph = printer->graph;
    const struct share *shares = printer->listing->timing.propagated;
    const struct cycle *cycle = &graph->cycles[node - graph->function_count];
    char line[LINE_MAX_BYTES], *at = put_primary(printer, line, node);

    at = put_calls(at, node_calls(graph, node), cycle->inner_calls);
    fprintf(printer->listing->out, "%.*s <cycle %zu as a whole> [%u]\n", (int)(at - line), line,
            node - graph->function_count + 1, printer->listing->number[node]);

    for (uint32_t i = 0; i < cycle->member_count; i++) {
        uint32_t member = cycle->members[i];

        printer->ranked[i] = (struct ranked){share_sum(shares[member]),
                                             graph->functions[member].calls, member, i, 0};
    }
    qsort(printer->ranked, cycle->member_count, sizeof *printer->ranked, compare_falling);
    for (size_t i = 0; i < cycle->member_count; i++) {
        uint32_t member = printer->ranked[i].index;

        at = put_share(printer, put_spaces(line, INDENT), shares[member]);
        at = put_calls(at, node_calls(graph, member), graph->functions[member].self_calls);
        end_line(printer, line, put_spaces(at, 5), member);
    }
}

/* The note on totals takes the place of a blank line, so that scripts find every other line where
 * gprof puts it. */
static void print_heading(const struct listing *listing)
{
    const struct graph *graph = listing->graph;
    FILE *out = listing->out;
    char *unit = graph->policy->careless_labels ? xstrdup("seconds") : listing_unit(listing);

    if (!listing->options->traditional)
        fputs(listing->options->brief ? "\t\t\tCall graph\n\n"
                                      : "\t\t     Call graph (explanation follows)\n\n",
              out);
    if (!graph->policy->silent_on_estimate)
        fputs(graph->measured ? "totals: measured from sampled stacks"
                              : "totals: estimated, as if every call to a function cost the same",
              out);
    listing_print_granularity(listing, listing->timing.total, unit);
    if (listing->timing.total <= 0)
        fputs(" no time propagated\n\n", out);
    if (listing->options->traditional)
        fprintf(out,
                "%34scalled/total       parents \n"
                "index  %%time    self descendants  called+self    name    \tindex\n"
                "%34scalled/total       children\n\n",
                "", "");
    else
        fputs("index % time    self  children    called     name\n", out);
    free(unit);
}

/* Each is printed a dozen times, so they are kept close together. */
static void spell_references(struct printer *printer)
{
    size_t count = printer->graph->function_count, capacity = 0;
    size_t *start = printer->reference_start = XCNEWVEC(size_t, count + 1);

    for (uint32_t i = 0; i < count; i++) {
        char *reference = listing_reference(printer->listing, i);

        start[i + 1] = start[i] + strlen(reference);
        if (start[i + 1] > capacity)
            printer->references = xrealloc(printer->references, capacity = 2 * start[i + 1]);
        memcpy(printer->references + start[i], reference, start[i + 1] - start[i]);
        free(reference);
    }
}

static void prefetch_arcs(const struct printer *printer, const struct adjacency *list,
                          uint32_t function)
{
    prefetch_by_arc(list, function, printer->graph->arcs, sizeof(struct arc));
    prefetch_by_arc(list, function, printer->listing->timing.arcs, sizeof(struct share));
}

/* First a later entry's lists of arcs, and then, once they have arrived, the arcs. */
static void prefetch_entries(const struct printer *printer, size_t place)
{
    const struct graph *graph = printer->graph;

    if (place + LOOK_AHEAD >= graph_node_count(graph))
        return;

    uint32_t far = printer->listing->by_number[place + LOOK_AHEAD];
    uint32_t near = printer->listing->by_number[place + LOOK_AHEAD / 2];
    if (far < graph->function_count) {
        __builtin_prefetch(&graph->incoming.arcs[graph->incoming.start[far]]);
        __builtin_prefetch(&graph->outgoing.arcs[graph->outgoing.start[far]]);
        __builtin_prefetch(&graph->functions[far].calls);
        __builtin_prefetch(&printer->listing->timing.propagated[far]);
    }
    if (near < graph->function_count) {
        prefetch_arcs(printer, &graph->incoming, near);
        prefetch_arcs(printer, &graph->outgoing, near);
    }
}

void print_call_graph(struct listing *listing)
{
    const struct graph *graph = listing->graph;
    bool traditional = listing->options->traditional;
    struct printer printer = {
        .listing = listing,
        .graph = graph,
        .total = listing->timing.total > 0 ? listing->timing.total : 1,
        .children_width = traditional ? 11 : 7,
        .ranked = XNEWVEC(struct ranked, graph->function_count),
    };

    spell_references(&printer);
    listing_start_report(listing);
    print_heading(listing);
    for (size_t i = 0; i < graph_node_count(graph); i++) {
        uint32_t node = listing->by_number[i];

        prefetch_entries(&printer, i);
        if (!listing_has_entry(listing, node))
            continue;
        (node < graph->function_count ? print_function_entry : print_cycle_entry)(&printer, node);
        fputs_unlocked(traditional ? "\n-----------------------------------------------\n\n"
                                   : "-----------------------------------------------\n",
                       listing->out);
    }
    if (!listing->options->brief)
        fputs(explanation, listing->out);
    free(printer.reference_start);
    free(printer.references);
    free(printer.ranked);
}
