/* Time by source line, with the functions that were inlined there. */
#include "report/base/array.h"
#include "report/slice/distinct.h"
#include "report/slice/sites.h"
#include "report/view/writers.h"

/* Time is spread more thinly over lines than over functions. */
#define LEAST_LINE_PERCENT 0.2

static int compare_costs(const void *left, const void *right)
{
    const struct site *a = left, *b = right;

    if (a->cost.seconds != b->cost.seconds)
        return COMPARE(b->cost.seconds, a->cost.seconds);
    return a->function != b->function ? COMPARE(a->function, b->function)
                                      : COMPARE(a->source.line, b->source.line);
}

static void add_line(struct table *table, struct source_line source)
{
    if (source.file)
        table_add(table, "%s:%u", lbasename(source.file), source.line);
    else
        table_add(table, "(no line)");
}

/* One row for the line, then one for each call through which it was inlined. */
static void add_site(struct table *table, const struct slice *slice, const struct site *site,
                     const char *label)
{
    for (size_t i = 0; i <= site->inlined_count; i++) {
        char *name = i < site->inlined_count ? symbol_name(slice->graph, site->inlined[i].function)
                                             : xstrdup(label);

        if (i == 0) {
            view_add_share(table, slice, site->cost);
            add_line(table, site->source);
            table_add(table, "%s", name);
        } else {
            table_add_blank(table);
            table_add_blank(table);
            add_line(table, site->inlined[i - 1].site);
            table_add(table, "  inlined in %s", name);
            table_fade_row(table);
        }
        free(name);
    }
}

static void add_small_sites(struct table *table, const struct slice *slice,
                            const struct site *sites, size_t count)
{
    struct cost sum = {0};

    for (size_t i = 0; i < count; i++)
        cost_add(&sum, sites[i].cost.seconds, sites[i].cost.hits);
    view_add_share(table, slice, sum);
    table_add_blank(table);
    table_add(table, "(%zu more, each under %g%%)", count, LEAST_LINE_PERCENT);
    table_fade_row(table);
}

/* An image is named only for functions built with -pg: the user can rebuild those. */
static void warn_of_missing_lines(const struct graph *graph, const struct sites *sites,
                                  struct diagnostics *diagnostics)
{
    struct image_facts {
        bool counted, has_lines;
    } *images = XCNEWVEC(struct image_facts, graph->image_count);
    bool has_lines = false;

    for (size_t i = 0; i < sites->count; i++) {
        const struct function *function = &graph->functions[sites->items[i].function];
        struct image_facts *image = &images[function->image];

        image->counted |= function->counted;
        image->has_lines |= sites->items[i].source.file != NULL;
        has_lines |= image->has_lines;
    }
    if (sites->count && !has_lines)
        warning(diagnostics, "no sample has a source line: lines need the binaries that ran, "
                             "compiled with -g");
    for (size_t i = 0; has_lines && i < graph->image_count; i++)
        if (images[i].counted && !images[i].has_lines)
            warning(diagnostics, "%s: its samples have no source lines; compile it with -g",
                    graph->profile->images[i].path);
    free(images);
}

bool view_lines(FILE *out, const struct slice *slice, struct diagnostics *diagnostics)
{
    static const struct column columns[] = {
        {"self s", 0}, {"%", 0}, {"line", COLUMN_TEXT}, {"function", COLUMN_TEXT}};
    struct terminal terminal = view_begin(out, slice, "Source lines");
    struct table table = TABLE_OF(columns);
    struct sites sites = sites_collect(slice);
    char **labels = terminal_function_labels(&terminal, slice->graph);
    size_t listed = 0;

    if (sites.count)
        qsort(sites.items, sites.count, sizeof *sites.items, compare_costs);
    for (; listed < sites.count &&
           slice_percent(slice, sites.items[listed].cost.seconds) >= LEAST_LINE_PERCENT;
         listed++)
        add_site(&table, slice, &sites.items[listed], labels[sites.items[listed].function]);
    if (listed < sites.count)
        add_small_sites(&table, slice, &sites.items[listed], sites.count - listed);
    table_finish(&table, &terminal);
    warn_of_missing_lines(slice->graph, &sites, diagnostics);
    free_names(labels, slice->graph->function_count);
    sites_free(&sites);
    return true;
}
