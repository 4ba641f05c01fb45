/* The diff for people: time, then calls, each largest first, then the verdict. */
#include "report/base/array.h"
#include "report/diff/changes.h"
#include "report/view/table.h"

#include <inttypes.h>

/* Past this many rows, only changes of time beyond noise are listed. */
#define USUAL_ROWS 20

static const char *change_label(const struct change *change)
{
    return function_label(change->graph, change->index);
}

/* To be freed. */
static char *growth(double before, double after)
{
    if (before > 0)
        return xasprintf("%+.1f%%", 100 * (after - before) / before);
    return xstrdup(after > 0 ? "from 0" : "+0.0%");
}

static void add_growth(struct table *table, double before, double after)
{
    char *text = growth(before, after);

    table_add(table, "%s", text);
    free(text);
}

static void print_whole(const struct terminal *terminal, const struct changes *changes)
{
    const struct time_change *whole = &changes->whole;
    char *percent = growth(whole->seconds[OLD], whole->seconds[NEW]);

    terminal_say(terminal, "%s time: %.3f s in %s, %.3f s in %s: %+.3f s (%s).",
                 changes->by_kernel ? "CPU" : "Sampled", whole->seconds[OLD],
                 changes->options->old_path, whole->seconds[NEW], changes->options->new_path,
                 time_delta(whole), percent);
    free(percent);
}

static void add_time_row(struct table *table, const struct change *change)
{
    const struct time_change *self = &change->self;

    table_add(table, "%+.3f", time_delta(self));
    add_growth(table, self->seconds[OLD], self->seconds[NEW]);
    table_add(table, "%s", is_noise(self) ? "noise" : time_delta(self) > 0 ? "slower" : "faster");
    table_add(table, "%.3f", self->seconds[OLD]);
    table_add(table, "%.3f", self->seconds[NEW]);
    table_add(table, "%.3f", self->margin);
    table_add(table, "%s", change_label(change));
    if (is_noise(self))
        table_fade_row(table);
}

static void print_times(const struct terminal *terminal, const struct changes *changes)
{
    static const struct column columns[] = {
        {"self s", 0},
        {"change", 0},
        {"verdict", 0},
        {"old s", COLUMN_OPTIONAL},
        {"new s", COLUMN_OPTIONAL},
        {"margin s", COLUMN_OPTIONAL},
        {"function", COLUMN_TEXT},
    };
    struct table table = TABLE_OF(columns);
    size_t beyond_noise = 0, unlisted = 0;

    for (size_t i = 0; i < changes->count && time_delta(&changes->items[i].self) != 0; i++) {
        bool noise = is_noise(&changes->items[i].self);

        beyond_noise += !noise;
        if (noise && i >= USUAL_ROWS)
            unlisted++;
        else
            add_time_row(&table, &changes->items[i]);
    }
    if (table.cell_count)
        table_finish(&table, terminal);
    if (unlisted)
        terminal_say(terminal, "Smaller changes, all within noise: %zu.", unlisted);
    if (!beyond_noise)
        terminal_say(terminal, "No function's time changed beyond sampling noise.");
}

static int compare_calls(const void *left, const void *right)
{
    const struct change *a = *(const struct change *const *)left;
    const struct change *b = *(const struct change *const *)right;

    return calls_distance(a) != calls_distance(b) ? COMPARE(calls_distance(b), calls_distance(a))
                                                  : COMPARE(a, b);
}

static void add_calls_row(struct table *table, const struct change *change)
{
    uint64_t before = change->function[OLD]->calls, after = change->function[NEW]->calls;

    table_add(table, "%c%" PRIu64, after > before ? '+' : '-', calls_distance(change));
    add_growth(table, (double)before, (double)after);
    table_add_count(table, true, before);
    table_add_count(table, true, after);
    table_add(table, "%s", change_label(change));
}

static void print_calls(const struct terminal *terminal, const struct changes *changes)
{
    static const struct column columns[] = {
        {"calls", 0},
        {"change", 0},
        {"old", COLUMN_OPTIONAL},
        {"new", COLUMN_OPTIONAL},
        {"function", COLUMN_TEXT},
    };
    struct table table = TABLE_OF(columns);
    const struct change **changed = XCNEWVEC(const struct change *, changes->count);
    size_t count = 0;

    for (size_t i = 0; i < changes->count; i++)
        if (calls_distance(&changes->items[i]))
            changed[count++] = &changes->items[i];
    qsort(changed, count, sizeof *changed, compare_calls);
    for (size_t i = 0; i < count && i < USUAL_ROWS; i++)
        add_calls_row(&table, changed[i]);
    if (count)
        table_finish(&table, terminal);
    else
        terminal_say(terminal, "No function's calls changed.");
    if (count > USUAL_ROWS)
        terminal_say(terminal, "Smaller changes in calls, which --format=json lists: %zu.",
                     count - USUAL_ROWS);
    free(changed);
}

static void print_regression(const struct terminal *terminal, const struct changes *changes,
                             const char *name, const struct time_change *change)
{
    if (change->regressed)
        terminal_say(terminal, "Regression above %g%%: %s, from %.3f s to %.3f s.",
                     changes->options->threshold_percent, name, change->seconds[OLD],
                     change->seconds[NEW]);
}

static void print_verdict(const struct terminal *terminal, const struct changes *changes)
{
    fputc('\n', terminal->out);
    print_regression(terminal, changes, "the whole run", &changes->whole);
    for (size_t i = 0; i < changes->count; i++)
        print_regression(terminal, changes, change_label(&changes->items[i]),
                         &changes->items[i].self);
    if (!changes->regressed)
        terminal_say(terminal, "No regression above %g%%.", changes->options->threshold_percent);
}

void changes_print_text(FILE *out, const struct changes *changes)
{
    struct terminal terminal = terminal_open(out);

    print_whole(&terminal, changes);
    print_times(&terminal, changes);
    print_calls(&terminal, changes);
    if (changes->options->has_threshold)
        print_verdict(&terminal, changes);
}
