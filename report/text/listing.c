/* Applies the filters, ranks the entries and spells their names. */
#include "report/text/listing.h"

#include "report/base/array.h"
#include "report/base/escape.h"

#include <endian.h>
#include <inttypes.h>

struct name_key {
    uint64_t prefix; /* the first eight bytes, which mostly spare a visit to the rest */
    const char *symbol;
    uint32_t function;
};

struct entry_key {
    double time;
    uint64_t calls;
    uint32_t tie, node;
    uint8_t group; /* cycles, then public names, then those with an underscore */
};

static int compare_names(const void *left_pointer, const void *right_pointer)
{
    const struct name_key *left = left_pointer, *right = right_pointer;

    if (left->prefix != right->prefix)
        return COMPARE(left->prefix, right->prefix);
    return strcmp(left->symbol, right->symbol) ?: COMPARE(left->function, right->function);
}

static void rank_names(struct listing *listing)
{
    size_t count = listing->graph->function_count;
    struct name_key *keys = XNEWVEC(struct name_key, count);

    for (uint32_t i = 0; i < count; i++) {
        const char *symbol = listing->graph->functions[i].symbol;
        uint64_t prefix = 0;

        memcpy(&prefix, symbol, strnlen(symbol, sizeof prefix));
        keys[i] = (struct name_key){be64toh(prefix), symbol, i};
    }
    qsort(keys, count, sizeof *keys, compare_names);
    listing->by_name = XNEWVEC(uint32_t, count);
    listing->name_rank = XNEWVEC(uint32_t, count);
    for (uint32_t i = 0; i < count; i++) {
        listing->by_name[i] = keys[i].function;
        listing->name_rank[keys[i].function] = i;
    }
    free(keys);
}

/* " (file:line)" or, under -l, " (file:line @ address)"; NULL if there is none to show. */
static char *source_position(const struct listing *listing, uint32_t function)
{
    const struct text_options *options = listing->options;
    const char *path = NULL;
    uint32_t line;

    if (options->by_line || options->inline_file_names)
        path = function_file(listing->graph, function, &line);
    if (!path)
        return NULL;

    char *file = listing_file_name(listing, path);
    char *position = options->by_line ? xasprintf(" (%s:%" PRIu32 " @ %" PRIx64 ")", file, line,
                                                  listing->graph->functions[function].address)
                                      : xasprintf(" (%s:%" PRIu32 ")", file, line);
    free(file);
    return position;
}

/* A function that nothing touches is spared demangling, unless -z shows it. */
static bool may_be_printed(const struct listing *listing, uint32_t function)
{
    const struct graph *graph = listing->graph;

    return listing->options->unused || graph->functions[function].self_ticks != 0 ||
           graph->incoming.start[function] != graph->incoming.start[function + 1] ||
           graph->outgoing.start[function] != graph->outgoing.start[function + 1];
}

static void spell_names(struct listing *listing)
{
    size_t count = listing->graph->function_count, capacity = 0;
    size_t *start = listing->name_start = XCNEWVEC(size_t, count + 1);

    for (uint32_t i = 0; i < count; i++) {
        bool needed = may_be_printed(listing, i);
        const char *label = needed ? function_label(listing->graph, i) : "";
        char *position = needed ? source_position(listing, i) : NULL;

        start[i + 1] = start[i] + strlen(label) + strlen(position ?: "") + 1;
        if (start[i + 1] > capacity) {
            capacity = 2 * start[i + 1];
            listing->names = xrealloc(listing->names, capacity);
        }
        stpcpy(stpcpy(listing->names + start[i], label), position ?: "");
        free(position);
    }
}

void listing_prepare(struct listing *listing)
{
    const struct graph *graph = listing->graph;
    const struct text_options *options = listing->options;
    enum verdict *time = filter_functions(graph, &options->time, true, listing->diagnostics);

    listing->flat_verdicts = filter_functions(graph, &options->flat, true, listing->diagnostics);
    listing->timing = timing_create(graph, (struct timing_filters){listing->flat_verdicts, time});
    free(time);
    rank_names(listing);
    spell_names(listing);
}

static bool has_shown_caller(const struct listing *listing, uint32_t function)
{
    const struct graph *graph = listing->graph;

    for (uint32_t i = graph->incoming.start[function]; i < graph->incoming.start[function + 1];
         i++) {
        const struct arc *arc = &graph->arcs[graph->incoming.arcs[i]];

        if (listing->shown[arc->caller] && !arc_is_recursive(graph, arc))
            return true;
    }
    return false;
}

/* What is shown shows its callees too, unless they are vetoed. */
static void find_shown(struct listing *listing)
{
    const struct graph *graph = listing->graph;
    enum verdict *verdicts =
        filter_functions(graph, &listing->options->graph, true, listing->diagnostics);

    listing->shown = XCNEWVEC(bool, graph_node_count(graph));
    for (size_t end = graph->function_count, first; end > 0; end = first) {
        uint32_t last = graph->callees_first[end - 1], unit = unit_node(graph, last);
        bool inherited = false, any = false;

        first = end - (unit == last ? 1 : graph->cycles[graph->functions[last].cycle].member_count);
        for (size_t i = first; i < end && !inherited; i++)
            inherited = has_shown_caller(listing, graph->callees_first[i]);
        for (size_t i = first; i < end; i++) {
            uint32_t function = graph->callees_first[i];

            listing->shown[function] = inherited ? verdicts[function] != VERDICT_VETOED
                                                 : verdicts[function] == VERDICT_WANTED;
            any |= listing->shown[function];
        }
        if (unit != last)
            listing->shown[unit] = inherited || (any && !graph->policy->hides_unentered_cycles);
    }
    free(verdicts);
}

static int compare_entries(const void *left_pointer, const void *right_pointer)
{
    const struct entry_key *left = left_pointer, *right = right_pointer;

    if (left->time != right->time)
        return COMPARE(right->time, left->time);
    if (left->group != right->group)
        return COMPARE(left->group, right->group);
    return COMPARE(right->calls, left->calls) ?: COMPARE(left->tie, right->tie);
}

void listing_number(struct listing *listing)
{
    const struct graph *graph = listing->graph;
    size_t count = graph_node_count(graph);
    struct entry_key *keys = XNEWVEC(struct entry_key, count);

    for (uint32_t i = 0; i < count; i++) {
        keys[i] = (struct entry_key){share_sum(listing->timing.propagated[i]), .tie = i, .node = i};
        if (i < graph->function_count) {
            keys[i].group = graph->functions[i].symbol[0] == '_' ? 2 : 1;
            keys[i].calls = node_calls(graph, i);
            keys[i].tie = listing->name_rank[i];
        }
    }
    qsort(keys, count, sizeof *keys, compare_entries);
    listing->by_number = XNEWVEC(uint32_t, count);
    listing->number = XNEWVEC(uint32_t, count);
    for (uint32_t i = 0; i < count; i++) {
        listing->by_number[i] = keys[i].node;
        listing->number[keys[i].node] = i + 1;
    }
    free(keys);
    find_shown(listing);
}

void listing_free(struct listing *listing)
{
    timing_free(&listing->timing);
    free(listing->flat_verdicts);
    free(listing->names);
    free(listing->name_start);
    free(listing->by_name);
    free(listing->name_rank);
    free(listing->by_number);
    free(listing->number);
    free(listing->shown);
}

void listing_start_report(struct listing *listing)
{
    if (listing->started)
        fputs("\f\n", listing->out);
    listing->started = true;
}

bool listing_has_entry(const struct listing *listing, uint32_t node)
{
    const struct graph *graph = listing->graph;
    bool used = share_sum(listing->timing.propagated[node]) != 0 || node_calls(graph, node);

    if (node >= graph->function_count) {
        used |= graph->cycles[node - graph->function_count].inner_calls > 0;
        if (listing->options->by_line && graph->policy->hides_unentered_cycles)
            return false;
    } else {
        used |= graph->functions[node].self_calls > 0;
        if (listing->options->by_line && !graph->functions[node].entry)
            return false;
    }
    return listing->shown[node] && (used || listing->options->unused);
}

char *listing_put_tag(const struct listing *listing, char *at, uint32_t node)
{
    *at = listing->shown[node] ? '[' : '(';
    at = put_count(at + 1, listing->number[node], 0);
    *at = listing->shown[node] ? ']' : ')';
    return at + 1;
}

char *listing_file_name(const struct listing *listing, const char *path)
{
    return escape_text(listing->options->full_paths ? path : lbasename(path));
}

char *listing_put_suffix(const struct listing *listing, char *at, uint32_t function)
{
    const struct graph *graph = listing->graph;
    uint32_t unit = unit_node(graph, function);

    if (unit != function)
        at =
            put_text(put_count(put_text(at, " <cycle "), unit - graph->function_count + 1, 0), ">");
    return listing->number ? listing_put_tag(listing, put_spaces(at, 1), function) : at;
}

void listing_print_symbol(const struct listing *listing, uint32_t function)
{
    const struct graph *graph = listing->graph;
    const struct function *row = &graph->functions[function];

    print_escaped(listing->out, row->symbol);
    if (row->kind == FUNCTION_SYMBOL && row->image != graph->profile->executable) {
        fputc('@', listing->out);
        print_escaped(listing->out, graph->images[row->image].label);
    }
}

char *listing_unit(const struct listing *listing)
{
    const struct profile *profile = listing->graph->profile;

    return escape_text(profile->histogram_count ? profile->histograms[0].unit : "seconds");
}

void listing_print_granularity(const struct listing *listing, double total, const char *unit)
{
    const struct graph *graph = listing->graph;
    const struct profile *profile = graph->profile;
    uint64_t bytes = profile->histogram_count ? graph->policy->bin_bytes(profile->histograms) : 1;

    fprintf(listing->out, "\ngranularity: each sample hit covers %" PRIu64 " byte(s)", bytes);
    if (total > 0)
        fprintf(listing->out, " for %.2f%% of %.2f %s\n\n",
                100 * graph_ticks_per_hit(graph) / total, total / graph->ticks_per_second, unit);
}
