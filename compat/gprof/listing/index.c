/* The call graph's index: functions by name and then cycles, in three columns filled downwards. */
#include "compat/gprof/listing/listing.h"
#include "report/base/array.h"

#define COLUMNS 3
#define TAG_COLUMN 5

static bool is_listed(const struct listing *listing, uint32_t vertex)
{
    const struct graph *graph = listing->graph;

    return vertex >= graph->function_count ||
           (listing->options->unused && listing->model->functions[vertex].shown) ||
           vertex_calls(listing->model, vertex) || listing->timing.whole[vertex].self != 0 ||
           (!listing->quirks->index_omits_callers && listing_has_entry(listing, vertex));
}

/* A static function is told from its namesakes by its file. That is not worth reading the debug
 * information of a library that is only sampled. */
static char *item_text(const struct listing *listing, uint32_t vertex)
{
    const struct graph *graph = listing->graph;
    const char *path = NULL;
    uint32_t line;

    if (vertex >= graph->function_count)
        return xasprintf("<cycle %u>", vertex - (uint32_t)graph->function_count + 1);
    if (listing->options->traditional)
        return xstrdup(function_label(listing->code, vertex));

    const struct function *function = &listing->code->functions[vertex];
    const char *name = listing_name(listing, vertex);
    if (function->local && !listing->options->by_line &&
        (is_counted(&listing->model->functions[vertex]) ||
         function->image == listing->profile->executable))
        path = function_file(listing->code, vertex, &line);
    if (!path)
        return xstrdup(name);
    char *file = listing_file_name(listing, path);
    return reconcat(file, name, " (", file, ")", NULL);
}

/* `column` follows gprof's count, which leaves out the two spaces of each item. */
static void print_item(const struct listing *listing, uint32_t vertex, long start, long *column)
{
    char tag[TAG_MAX], *text = item_text(listing, vertex);
    long tag_length = listing_put_tag(listing, tag, vertex) - tag;

    tag[tag_length] = '\0';
    if (listing->options->traditional) {
        fprintf(listing->out, listing->quirks->cuts_tags ? "%6.6s %-19.19s" : "%6s %-19.19s", tag,
                text);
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
    uint32_t *items = XNEWVEC(uint32_t, graph_vertex_count(graph));
    long column_width = (listing->options->width - 1) / COLUMNS;
    size_t count = 0;

    for (uint32_t i = 0; i < graph_vertex_count(graph); i++) {
        uint32_t vertex = i < graph->function_count ? listing->by_name[i] : i;

        if (is_listed(listing, vertex))
            items[count++] = vertex;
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
