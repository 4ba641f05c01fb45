/* Time by source line, with the functions that were inlined there. */
#include "report/view/writers.h"

/* Time is spread more thinly over lines than over functions. */
#define LEAST_LINE_PERCENT 0.2

static struct source_line innermost_line(const struct group *group)
{
    return group->place ? group->place->positions[group->depth - 1].source
                        : (struct source_line){0};
}

static int compare_costs(const void *left, const void *right)
{
    const struct group *a = left, *b = right;

    return COMPARE(b->cost.seconds, a->cost.seconds)
               ?: COMPARE(a->function, b->function)
               ?: COMPARE(innermost_line(a).line, innermost_line(b).line);
}

static void add_line(struct table *table, struct source_line source)
{
    if (source.file)
        table_add(table, "%s:%u", lbasename(source.file), source.line);
    else
        table_add(table, "(no line)");
}

/* One row for the line, then one for each call through which it was inlined. */
static void add_group(struct table *table, const struct model *model, const struct group *group,
                      char **labels)
{
    view_add_share(table, model, group->cost);
    if (!group->place) {
        add_line(table, (struct source_line){0});
        table_add(table, "%s", labels[group->function]);
        return;
    }
    for (size_t i = group->depth; i-- > 0;) {
        const struct position *position = &group->place->positions[i];
        char *name = i ? symbol_title(model->code, group->function, position->symbol)
                       : xstrdup(labels[position->function]);
        bool outer = i + 1 < group->depth;

        if (outer) {
            table_add_blank(table);
            table_add_blank(table);
            table_fade_row(table);
        }
        add_line(table, position->source);
        table_add(table, "%s%s", outer ? "inlined in " : "", name);
        table_indent(table, outer);
        free(name);
    }
}

static void add_small_groups(struct table *table, const struct model *model,
                             const struct group *groups, size_t count)
{
    struct cost sum = {0};

    for (size_t i = 0; i < count; i++)
        cost_add(&sum, groups[i].cost);
    view_add_share(table, model, sum);
    table_add_blank(table);
    table_add(table, "(%zu more, each under %g%%)", count, LEAST_LINE_PERCENT);
    table_fade_row(table);
}

/* An image is named only for functions built with -pg: the user can rebuild those. */
static void warn_of_missing_lines(const struct model *model, const struct groups *groups,
                                  struct diagnostics *diagnostics)
{
    struct image_facts {
        bool counted, has_lines;
    } *images = XCNEWVEC(struct image_facts, model->profile->image_count);
    bool has_lines = false;

    for (size_t i = 0; i < groups->count; i++) {
        uint32_t function = groups->items[i].function;
        struct image_facts *image = &images[model->code->functions[function].image];

        image->counted |= is_counted(&model->functions[function]);
        image->has_lines |= innermost_line(&groups->items[i]).file != NULL;
        has_lines |= image->has_lines;
    }
    if (groups->count && !has_lines)
        warning(diagnostics, "no sample has a source line: lines need the binaries that ran, "
                             "compiled with -g");
    for (size_t i = 0; has_lines && i < model->profile->image_count; i++)
        if (images[i].counted && !images[i].has_lines)
            warning(diagnostics, "%s: its samples have no source lines; %s",
                    model->profile->images[i].path,
                    image_lacks_debug_info(image_set_get(model->code->images, i))
                        ? "compile it with -g"
                        : "they need its file or its debug file, with readable DWARF");
    free(images);
}

bool view_lines(const struct terminal *terminal, const struct model *model,
                struct diagnostics *diagnostics)
{
    static const struct column columns[] = {
        {"self s", 0, "self_seconds"},
        {"%", 0, "percent"},
        {"line", COLUMN_TEXT, "line"},
        {"function", COLUMN_TEXT, "function"},
    };
    struct table table = TABLE_OF("rows", columns);
    struct groups groups = model_groups(model, GROUP_LINE);
    char **labels = terminal_function_labels(terminal, model->code);
    size_t listed = 0;

    view_begin(terminal, model, "Source lines");
    if (groups.count)
        qsort(groups.items, groups.count, sizeof *groups.items, compare_costs);
    for (; listed < groups.count &&
           model_percent(model, groups.items[listed].cost.seconds) >= LEAST_LINE_PERCENT;
         listed++)
        add_group(&table, model, &groups.items[listed], labels);
    if (listed < groups.count)
        add_small_groups(&table, model, &groups.items[listed], groups.count - listed);
    table_finish(&table, terminal);
    warn_of_missing_lines(model, &groups, diagnostics);
    free_names(labels, model->code->function_count);
    free(groups.items);
    return true;
}
