/* Time and calls by image. */
#include "report/base/array.h"
#include "report/view/writers.h"

struct image_row {
    uint32_t image;
    struct cost self, total;
    uint64_t calls;
    bool counted, shown;
};

static void add_totals(const struct slice *slice, struct image_row *rows)
{
    const struct stack_tree *stacks = &slice->stacks;
    uint32_t *images = XCNEWVEC(uint32_t, stacks->count);

    for (size_t i = 0; i < stacks->count; i++)
        images[i] = slice->graph->functions[stacks->frames[i].function].image;

    bool *outermost = stack_tree_outermost(stacks, images, slice->graph->image_count);
    for (size_t i = 0; i < stacks->count; i++)
        if (outermost[i])
            cost_add(&rows[images[i]].total, stacks->frames[i].total_seconds,
                     stacks->frames[i].total_hits);
    free(outermost);
    free(images);
}

static int compare_rows(const void *left, const void *right)
{
    const struct image_row *a = left, *b = right;

    return a->self.seconds != b->self.seconds ? COMPARE(b->self.seconds, a->self.seconds)
                                              : COMPARE(a->image, b->image);
}

static struct image_row *collect_rows(const struct slice *slice)
{
    const struct graph *graph = slice->graph;
    struct image_row *rows = XCNEWVEC(struct image_row, graph->image_count);

    for (uint32_t i = 0; i < graph->image_count; i++)
        rows[i] = (struct image_row){.image = i, .self = slice->images[i]};
    for (size_t i = 0; i < graph->function_count; i++) {
        const struct function *function = &graph->functions[i];

        if (slice->functions[i].shown) {
            rows[function->image].shown = true;
            rows[function->image].counted |= function->counted;
            rows[function->image].calls += function->calls;
        }
    }
    add_totals(slice, rows);
    qsort(rows, graph->image_count, sizeof *rows, compare_rows);
    return rows;
}

bool view_images(FILE *out, const struct slice *slice, struct diagnostics *diagnostics)
{
    static const struct column columns[] = {
        {"self s", 0},
        {"%", 0},
        {"total s", 0},
        {"%", COLUMN_OPTIONAL},
        {"calls", 0},
        {"image", COLUMN_TEXT},
        {"path", COLUMN_TEXT | COLUMN_OPTIONAL},
    };
    const struct graph *graph = slice->graph;
    struct terminal terminal = view_begin(out, slice, "Images");
    struct table table = TABLE_OF(columns);
    struct image_row *rows = collect_rows(slice);

    (void)diagnostics;
    for (const struct image_row *row = rows; row < rows + graph->image_count; row++) {
        if (!row->shown)
            continue;
        view_add_share(&table, slice, row->self);
        view_add_share(&table, slice, row->total);
        table_add_count(&table, row->counted, row->calls);
        table_add(&table, "%s", graph->images[row->image].label);
        table_add(&table, "%s", graph->profile->images[row->image].path);
    }
    table_finish(&table, &terminal);
    free(rows);
    return true;
}
