/* The call graph: an entry for each function, between its callers and its callees, and one for
 * each cycle. Other tools parse these lines, so no column is ever added. */
#include "compat/gprof/listing/listing.h"
#include "report/base/array.h"

#include <sys/param.h>

#define FLUSH_BYTES 65536
#define COLUMNS_MAX (8 * DIGITS_MAX)
#define FEW_LINES 16
#define TAG_WIDTH 6
#define INDENT 13

struct printer {
    const struct listing *listing;
    const struct graph *graph;
    double total;
    int children_width;
    char *buffer, *at; /* stdio would cost more than all the formatting */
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

static void flush(struct printer *printer)
{
    fwrite(printer->buffer, 1, (size_t)(printer->at - printer->buffer), printer->listing->out);
    printer->at = printer->buffer;
}

/* Ends the line that was begun at printer->at, and leaves room for the next. */
static void end_line(struct printer *printer, char *at)
{
    *at = '\n';
    printer->at = at + 1;
    if (printer->at - printer->buffer > FLUSH_BYTES)
        flush(printer);
}

static void end_with_name(struct printer *printer, char *at, uint32_t function)
{
    const struct listing *listing = printer->listing;

    at = mempcpy(at, listing_name(listing, function), listing_name_length(listing, function));
    end_line(printer, listing_put_suffix(listing, at, function));
}

static char *put_share(const struct printer *printer, char *at, struct share share)
{
    double rate = printer->listing->code->ticks_per_second;

    at = put_spaces(put_fixed(at, share.self / rate, 7, 2), 1);
    return put_spaces(put_fixed(at, share.children / rate, printer->children_width, 2), 1);
}

static char *put_calls(char *at, uint64_t calls, uint64_t recursive_calls)
{
    at = put_count(at, calls, 7);
    return recursive_calls ? put_count(put_text(at, "+"), recursive_calls, -7) : put_spaces(at, 8);
}

/* The estimate has no time for calls inside a cycle; stacks do. */
static bool has_time(const struct listing *listing, const struct arc *arc)
{
    return listing->model->measured ? arc->caller != arc->callee || !arc->calls
                                    : !arc_is_recursive(listing->graph, arc);
}

static uint64_t calls_out_of(const struct listing *listing, const struct arc *arc)
{
    if (!listing->model->measured)
        return listing->timing.calls[listing->graph->vertices[arc->callee]];
    return arc->calls > 0 || !arc->sampled ? listing->timing.calls[arc->callee] : 0;
}

static void print_arc(struct printer *printer, uint32_t index, bool as_caller)
{
    const struct graph *graph = printer->graph;
    const struct arc *arc = &graph->arcs[index];
    char *at = put_spaces(printer->at, INDENT);

    if (has_time(printer->listing, arc)) {
        at = put_share(printer, at, printer->listing->timing.arcs[index]);
        at = put_count(put_text(put_count(at, arc->calls, 7), "/"),
                       calls_out_of(printer->listing, arc), -7);
    } else {
        at = put_calls(put_spaces(at, 9 + (size_t)printer->children_width), arc->calls, 0);
    }
    end_with_name(printer, put_spaces(at, 5), as_caller ? arc->caller : arc->callee);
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

/* Most lists have a few lines, and qsort takes longer to start than insertion takes to finish. */
static void sort_lines(struct ranked *lines, size_t count, bool rising)
{
    if (count > FEW_LINES) {
        qsort(lines, count, sizeof *lines, rising ? compare_rising : compare_falling);
        return;
    }
    for (size_t i = 1, j; i < count; i++) {
        struct ranked line = lines[i];

        for (j = i; j > 0 && compare_ranks(&lines[j - 1], &line) == (rising ? 1 : -1); j--)
            lines[j] = lines[j - 1];
        lines[j] = line;
    }
}

/* The heaviest arcs stand nearest to the function's own line. */
static void print_arcs(struct printer *printer, uint32_t function, bool as_callers)
{
    const struct graph *graph = printer->graph;
    const struct adjacency *list = as_callers ? &graph->incoming : &graph->outgoing;
    uint32_t count = adjacency_count(list, function);

    for (uint32_t i = 0; i < count; i++) {
        uint32_t index = list->arcs[list->start[function] + i];
        const struct arc *arc = &graph->arcs[index];

        printer->ranked[i] =
            (struct ranked){share_sum(printer->listing->timing.arcs[index]), arc->calls, index, i,
                            arc->caller == arc->callee ? 0 : 1 + has_time(printer->listing, arc)};
    }
    sort_lines(printer->ranked, count, as_callers);
    for (uint32_t i = 0; i < count; i++)
        print_arc(printer, printer->ranked[i].index, as_callers);
    if (as_callers && !count)
        end_line(printer, put_text(put_spaces(printer->at, 42 + (size_t)printer->children_width),
                                   "<spontaneous>"));
}

/* The tag, the percentage and the two times. */
static char *put_primary(const struct printer *printer, uint32_t vertex)
{
    struct share share = printer->listing->timing.propagated[vertex];
    char *line = printer->at, *at = listing_put_tag(printer->listing, line, vertex);

    if (at < line + TAG_WIDTH)
        at = put_spaces(at, (size_t)(line + TAG_WIDTH - at));
    if (printer->listing->quirks->cuts_tags)
        at = line + TAG_WIDTH;
    at = put_fixed(put_spaces(at, 1), 100 * share_sum(share) / printer->total, 5, 1);
    return put_share(printer, put_spaces(at, 1), share);
}

static void print_function_entry(struct printer *printer, uint32_t index)
{
    const struct figures *function = &printer->listing->model->functions[index];

    print_arcs(printer, index, true);

    char *at = put_primary(printer, index);
    at = is_counted(function) ? put_calls(at, function->calls, function->recursive_calls)
                              : put_spaces(at, 15);
    end_with_name(printer, put_spaces(at, 1), index);
    print_arcs(printer, index, false);
}

static void print_cycle_entry(struct printer *printer, uint32_t vertex)
{
    const struct listing *listing = printer->listing;
    const struct graph *graph = printer->graph;
    const struct share *shares = printer->listing->timing.propagated;
    const struct cycle *cycle = &graph->cycles[vertex - graph->function_count];
    char *at = put_primary(printer, vertex);

    at = put_calls(at, listing->timing.calls[vertex], cycle->inner_calls);
    at = put_count(put_text(at, " <cycle "), vertex - graph->function_count + 1, 0);
    end_line(printer, listing_put_tag(printer->listing, put_text(at, " as a whole> "), vertex));

    for (uint32_t i = 0; i < cycle->member_count; i++) {
        uint32_t member = cycle->members[i];

        printer->ranked[i] = (struct ranked){share_sum(shares[member]),
                                             listing->model->functions[member].calls +
                                                 listing->model->functions[member].recursive_calls,
                                             member, i, 0};
    }
    sort_lines(printer->ranked, cycle->member_count, false);
    for (size_t i = 0; i < cycle->member_count; i++) {
        uint32_t member = printer->ranked[i].index;

        at = put_share(printer, put_spaces(printer->at, INDENT), shares[member]);
        at = put_calls(at, listing->timing.calls[member],
                       listing->model->functions[member].recursive_calls);
        end_with_name(printer, put_spaces(at, 5), member);
    }
}

/* The note on totals takes the place of a blank line, so that scripts find every other line where
 * gprof puts it. */
static void print_heading(const struct listing *listing)
{
    FILE *out = listing->out;
    char *unit = listing->quirks->careless_labels ? xstrdup("seconds") : listing_unit(listing);

    if (!listing->options->traditional)
        fputs(listing->options->brief ? "\t\t\tCall graph\n\n"
                                      : "\t\t     Call graph (explanation follows)\n\n",
              out);
    if (!listing->quirks->silent_on_estimate)
        fputs(listing->model->measured
                  ? "totals: measured from sampled stacks"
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

PREFETCHER void prefetch_arcs(const struct printer *printer, const struct adjacency *list,
                              uint32_t function)
{
    prefetch_by_arc(list, function, printer->graph->arcs, sizeof(struct arc));
    prefetch_by_arc(list, function, printer->listing->timing.arcs, sizeof(struct share));
}

PREFETCHER void prefetch_names(const struct printer *printer, const struct adjacency *list,
                               uint32_t function)
{
    for (uint32_t i = list->start[function]; i < list->start[function + 1]; i++) {
        const struct arc *arc = &printer->graph->arcs[list->arcs[i]];
        uint32_t other = arc->caller == function ? arc->callee : arc->caller;

        __builtin_prefetch(listing_name(printer->listing, other));
        __builtin_prefetch(&printer->listing->number[other]);
    }
}

/* For a later entry: its lists of arcs; once they have arrived, the arcs; and then the names. */
PREFETCHER void prefetch_entries(const struct printer *printer, size_t place)
{
    const struct graph *graph = printer->graph;

    if (place + LOOK_AHEAD >= graph_vertex_count(graph))
        return;

    uint32_t far = printer->listing->by_number[place + LOOK_AHEAD];
    uint32_t near = printer->listing->by_number[place + LOOK_AHEAD / 2];
    uint32_t next = printer->listing->by_number[place + 1];
    if (far < graph->function_count) {
        __builtin_prefetch(&graph->incoming.arcs[graph->incoming.start[far]]);
        __builtin_prefetch(&graph->outgoing.arcs[graph->outgoing.start[far]]);
        __builtin_prefetch(&printer->listing->model->functions[far].calls);
        __builtin_prefetch(&printer->listing->timing.propagated[far]);
    }
    if (near < graph->function_count) {
        prefetch_arcs(printer, &graph->incoming, near);
        prefetch_arcs(printer, &graph->outgoing, near);
    }
    if (next < graph->function_count) {
        prefetch_names(printer, &graph->incoming, next);
        prefetch_names(printer, &graph->outgoing, next);
    }
}

static size_t longest_name(const struct listing *listing)
{
    size_t longest = 0;

    for (uint32_t i = 0; i < listing->graph->function_count; i++)
        longest = MAX(longest, listing_name_length(listing, i));
    return longest;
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
        .buffer = xmalloc(FLUSH_BYTES + COLUMNS_MAX + longest_name(listing) + SUFFIX_MAX),
        .ranked = XNEWVEC(struct ranked, graph->function_count),
    };

    printer.at = printer.buffer;
    listing_start_report(listing);
    print_heading(listing);
    for (size_t i = 0; i < graph_vertex_count(graph); i++) {
        uint32_t vertex = listing->by_number[i];

        prefetch_entries(&printer, i);
        if (!listing_has_entry(listing, vertex))
            continue;
        (vertex < graph->function_count ? print_function_entry : print_cycle_entry)(&printer,
                                                                                    vertex);
        if (traditional)
            end_line(&printer, printer.at);
        end_line(&printer, put_text(printer.at, "-----------------------------------------------"));
        if (traditional)
            end_line(&printer, printer.at);
    }
    flush(&printer);
    if (!listing->options->brief)
        fputs(explanation, listing->out);
    free(printer.buffer);
    free(printer.ranked);
}
