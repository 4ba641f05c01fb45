/* The call tree from the top down, and from each function up through its callers.
 *
 * Both fold direct recursion into one row, and with --focus both start at the focused function. */
#include "report/base/array.h"
#include "report/slice/distinct.h"
#include "report/view/writers.h"

/* In place of a function. */
#define CUT_FUNCTION (NO_INDEX - 1)

struct listing {
    const struct slice *slice;
    struct stack_tree tree;
    bool reversed;
    char **names;
    struct table table;
};

static bool is_large(const struct slice *slice, double seconds)
{
    return slice_percent(slice, seconds) >= LEAST_PERCENT;
}

static uint32_t add_unless_recursive(struct stack_tree *tree, uint32_t parent, uint32_t function)
{
    if (parent < tree->count && tree->frames[parent].function == function)
        return parent;
    return stack_tree_add(tree, parent, function, false);
}

/* For each frame, whether it or a caller is focused. */
static bool *frames_under_focus(const struct slice *slice)
{
    bool *under = XCNEWVEC(bool, slice->stacks.count);

    for (size_t i = 0; i < slice->stacks.count; i++) {
        const struct frame *frame = &slice->stacks.frames[i];

        under[i] = slice->functions[frame->function].focused ||
                   (frame->parent != NO_INDEX && under[frame->parent]);
    }
    return under;
}

static bool starts_focus(const bool *under, const struct frame *frames, size_t frame)
{
    return under[frame] && (frames[frame].parent == NO_INDEX || !under[frames[frame].parent]);
}

static void build_top_down(const struct slice *slice, struct stack_tree *tree)
{
    const struct frame *frames = slice->stacks.frames;
    bool *under = frames_under_focus(slice);
    uint32_t *rows = XCNEWVEC(uint32_t, slice->stacks.count);

    for (size_t i = 0; i < slice->stacks.count; i++) {
        uint32_t parent = NO_INDEX;

        if (starts_focus(under, frames, i))
            parent = NO_INDEX;
        else if (frames[i].parent != NO_INDEX)
            parent = rows[frames[i].parent];
        else if (frames[i].cut)
            parent = stack_tree_add(tree, NO_INDEX, CUT_FUNCTION, false);
        rows[i] = add_unless_recursive(tree, parent, frames[i].function);
        stack_tree_charge(tree, rows[i], frames[i].self_seconds, frames[i].self_hits);
    }
    stack_tree_sum(tree);
    free(rows);
    free(under);
}

/* Some time on its way from a frame out to the root. */
struct climber {
    uint32_t frame, row;
    struct cost cost;
};

static void climb_to(struct stack_tree *tree, struct climber *climber, uint32_t function)
{
    uint32_t row = add_unless_recursive(tree, climber->row, function);

    if (row != climber->row) {
        tree->frames[row].total_seconds += climber->cost.seconds;
        tree->frames[row].total_hits += climber->cost.hits;
    }
    climber->row = row;
}

static bool is_main(const struct graph *graph, uint32_t function)
{
    const char *symbol = graph->functions[function].symbol;

    return symbol && strcmp(symbol, "main") == 0;
}

/* Moves up by one row. Returns false at the end of the stack, or at main, whose callers would
 * only be the same start-up code under every function. */
static bool climb(const struct slice *slice, struct stack_tree *tree, struct climber *climber)
{
    const struct frame *frames = slice->stacks.frames;
    const struct frame *frame = &frames[climber->frame];

    climb_to(tree, climber, frame->function);
    while (frame->parent != NO_INDEX && frames[frame->parent].function == frame->function)
        frame = &frames[frame->parent];
    if (frame->cut)
        climb_to(tree, climber, CUT_FUNCTION);
    climber->frame = frame->parent;
    return frame->parent != NO_INDEX && !is_main(slice->graph, frame->function);
}

static size_t start_climbers(const struct slice *slice, struct climber *climbers)
{
    const struct frame *frames = slice->stacks.frames;
    bool *under = frames_under_focus(slice);
    size_t count = 0;

    for (uint32_t i = 0; i < slice->stacks.count; i++) {
        struct cost self = {frames[i].self_seconds, frames[i].self_hits};
        struct cost total = {frames[i].total_seconds, frames[i].total_hits};

        if (starts_focus(under, frames, i))
            climbers[count++] = (struct climber){i, NO_INDEX, total};
        else if (!under[i] && self.seconds > 0)
            climbers[count++] = (struct climber){i, NO_INDEX, self};
    }
    free(under);
    return count;
}

/* The whole reversed tree can be a thousand times the size of the stacks. So all climb together,
 * and those whose row turns out too small to be listed stop there. */
static void build_reversed(const struct slice *slice, struct stack_tree *tree)
{
    struct climber *climbers = XCNEWVEC(struct climber, slice->stacks.count);

    for (size_t count = start_climbers(slice, climbers); count > 0;) {
        size_t climbing = 0;

        for (size_t i = 0; i < count; i++)
            if (climb(slice, tree, &climbers[i]))
                climbers[climbing++] = climbers[i];
        count = 0;
        for (size_t i = 0; i < climbing; i++)
            if (is_large(slice, tree->frames[climbers[i].row].total_seconds))
                climbers[count++] = climbers[i];
    }
    free(climbers);
}

static void add_calls(struct listing *listing, const struct frame *row)
{
    const struct slice *slice = listing->slice;
    uint32_t above =
        row->parent == NO_INDEX ? CUT_FUNCTION : listing->tree.frames[row->parent].function;

    if (row->function == CUT_FUNCTION) {
        table_add_blank(&listing->table);
    } else if (above == CUT_FUNCTION) {
        const struct function *function = &slice->graph->functions[row->function];

        table_add_count(&listing->table, function->counted, function->calls);
    } else {
        const struct arc *arc = listing->reversed ? slice_arc(slice, row->function, above)
                                                  : slice_arc(slice, above, row->function);

        table_add_count(&listing->table, arc && arc->calls > 0, arc ? arc->calls : 0);
    }
}

static void add_row(struct listing *listing, const struct frame *row, size_t depth)
{
    struct table *table = &listing->table;

    view_add_share(table, listing->slice, (struct cost){row->total_seconds, row->total_hits});
    if (listing->reversed)
        table_add_blank(table);
    else
        table_add_cost(table, (struct cost){row->self_seconds, row->self_hits});
    add_calls(listing, row);
    table_add(table, "%s",
              row->function == CUT_FUNCTION ? CUT_STACK_NAME : listing->names[row->function]);
    table_indent(table, depth);
}

/* Sums up the row `first` and its later siblings, if together they are large enough to list. */
static void add_small_rows(struct listing *listing, const uint32_t *next, uint32_t first,
                           size_t depth)
{
    struct cost sum = {0};
    size_t count = 0;

    for (uint32_t row = first; row != NO_INDEX; row = next[row], count++)
        cost_add(&sum, listing->tree.frames[row].total_seconds,
                 listing->tree.frames[row].total_hits);
    if (!is_large(listing->slice, sum.seconds))
        return;
    view_add_share(&listing->table, listing->slice, sum);
    table_add_blank(&listing->table);
    table_add_blank(&listing->table);
    table_add(&listing->table, "(%zu more, each under %g%%)", count, LEAST_PERCENT);
    table_indent(&listing->table, depth);
    table_fade_row(&listing->table);
}

static int compare_totals(const void *left, const void *right, void *frames)
{
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    const struct frame *rows = frames;

    return rows[a].total_seconds != rows[b].total_seconds
               ? COMPARE(rows[a].total_seconds, rows[b].total_seconds)
               : COMPARE(b, a);
}

/* Chains each row's children, longest first, and returns the first root. */
static uint32_t link_rows(const struct stack_tree *tree, uint32_t *first_child, uint32_t *next)
{
    uint32_t *order = XCNEWVEC(uint32_t, tree->count);
    uint32_t first_root = NO_INDEX;

    for (uint32_t i = 0; i < tree->count; i++) {
        order[i] = i;
        first_child[i] = NO_INDEX;
    }
    qsort_r(order, tree->count, sizeof *order, compare_totals, tree->frames);
    for (size_t i = 0; i < tree->count; i++) {
        uint32_t parent = tree->frames[order[i]].parent;
        uint32_t *first = parent == NO_INDEX ? &first_root : &first_child[parent];

        next[order[i]] = *first;
        *first = order[i];
    }
    free(order);
    return first_root;
}

static void add_rows(struct listing *listing)
{
    const struct frame *rows = listing->tree.frames;
    uint32_t *first_child = XCNEWVEC(uint32_t, listing->tree.count);
    uint32_t *next = XCNEWVEC(uint32_t, listing->tree.count);
    uint32_t row = link_rows(&listing->tree, first_child, next), parent = NO_INDEX;

    for (size_t depth = 0;;) {
        if (row < listing->tree.count && is_large(listing->slice, rows[row].total_seconds)) {
            add_row(listing, &rows[row], depth++);
            parent = row;
            row = first_child[row];
            continue;
        }
        add_small_rows(listing, next, row, depth);
        if (depth-- == 0)
            break;
        row = next[parent];
        parent = rows[parent].parent;
    }
    free(next);
    free(first_child);
}

static void write_tree(const struct terminal *terminal, const struct slice *slice, bool reversed)
{
    const struct column columns[] = {
        {reversed ? "seconds" : "total s", 0},
        {"%", 0},
        {"self s", COLUMN_OPTIONAL},
        {"calls", COLUMN_OPTIONAL},
        {"function", COLUMN_TEXT},
    };
    struct listing listing = {
        slice, {0}, reversed, terminal_function_labels(terminal, slice->graph), TABLE_OF(columns)};

    (reversed ? build_reversed : build_top_down)(slice, &listing.tree);
    add_rows(&listing);
    table_finish(&listing.table, terminal);
    terminal_say(terminal, "Calls are all those between the two functions, on any path.");
    stack_tree_free(&listing.tree);
    free_names(listing.names, slice->graph->function_count);
}

bool view_tree(FILE *out, const struct slice *slice, struct diagnostics *diagnostics)
{
    struct terminal terminal = view_begin(out, slice, "Call tree");

    (void)diagnostics;
    write_tree(&terminal, slice, false);
    return true;
}

bool view_callers(FILE *out, const struct slice *slice, struct diagnostics *diagnostics)
{
    struct terminal terminal = view_begin(out, slice, "Callers");

    (void)diagnostics;
    terminal_say(&terminal, "Each function's %s time, and under it the callers that led there.",
                 slice->has_focus ? "total" : "own");
    write_tree(&terminal, slice, true);
    return true;
}
