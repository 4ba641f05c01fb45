/* The call graph's index: functions by name and then cycles, in three columns filled downwards. */
#include "report/base/array.h"
#include "report/text/listing.h"

#define COLUMNS 3
#define TAG_COLUMN 5

static bool is_listed(const struct listing *listing, uint32_t node)
{
    const struct graph *graph = listing->graph;

    return node >= graph->function_count || listing->options->unused || node_calls(graph, node) ||
           listing->timing.whole[node].self != 0 ||
           (!graph->policy->index_omits_callers && listing_has_entry(listing, node));
}

/* A static function is told from its namesakes by its file. That is not worth reading the debug
 * information of a library that is only sampled. */
static char *item_text(const struct listing *listing, uint32_t node)
{
    const struct graph *graph = listing->graph;
    const char *path = NULL;
    uint32_t line;

    if (node >= graph->function_count)
        return xasprintf("<cycle %u>", node - (uint32_t)graph->function_count + 1);
    if (listing->options->traditional)
        return xstrdup(function_label(graph, node));

    const struct function *function = &graph->functions[node];
    const char *name = listing_name(listing, node);
    if (function->local && !listing->options->by_line &&
        (function->counted || function->image == graph->profile->executable))
        path = function_file(graph, node, &line);
    if (!path)
        return xstrdup(name);
    char *file = listing_file_name(listing, path);
    return reconcat(file, name, " (", file, ")", NULL);
}

/* `column` follows gprof's count, which leaves out the two spaces of each item. */
static void print_item(const struct listing *listing, uint32_t node, long start, long *column)
{
    char tag[TAG_MAX], *text = item_text(listing, node);
    long tag_length = listing_put_tag(listing, tag, node) - tag;

    tag[tag_length] = '\0';
    if (listing->options->traditional) {
        fprintf(listing->out, listing->graph->policy->cuts_tags ? "%6.6s %-19.19s" : "%6s %-19.19s",
                tag, text);
    } else {
        for (*column += tag_length; *column < start + TAG_COLUMN; ++*column)
            putc_unlocked(' ', listing->out);
        putc_unlocked(' ', listing->out);
        fputs_unlocked(tag, listing->out);
        putc_unlocked(' ', listing->out);
        fputs_unlocked(text, listing->out);
        *column += (long)strlen(text);
    }
    free(text);
}

void print_index(struct listing *listing)
{
    const struct graph *graph = listing->graph;
    uint32_t *items = XNEWVEC(uint32_t, graph_node_count(graph));
    long column_width = (listing->options->width - 1) / COLUMNS;
    size_t count = 0;

    for (uint32_t i = 0; i < graph_node_count(graph); i++) {
        uint32_t node = i < graph->function_count ? listing->by_name[i] : i;

        if (is_listed(listing, node))
            items[count++] = node;
    }
    listing_start_report(listing);
    fputs("Index by function name\n\n", listing->out);

    size_t rows = (count + COLUMNS - 1) / COLUMNS;
    for (size_t row = 0; row < rows; row++) {
        long start = 0, column = 0;

        for (size_t i = row; i < count; i += rows, start += column_width)
            print_item(listing, items[i], start, &column);
        putc_unlocked('\n', listing->out);
    }
    free(items);
}
