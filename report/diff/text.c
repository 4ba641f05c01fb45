/* The diff for people: time, then calls, each largest first, then the verdict. */
#include "report/base/array.h"
#include "report/code/distinct.h"
#include "report/diff/changes.h"
#include "report/view/table.h"

#include <inttypes.h>

/* Past this many rows, only changes of time beyond noise are listed. */
#define USUAL_ROWS 20

struct printer {
    struct terminal terminal;
    char **labels[SIDES];
};

static const char *change_label(const struct printer *printer, const struct change *change)
{
    return printer->labels[change->side][change->index];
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

static void print_whole(const struct printer *printer, const struct changes *changes)
{
    const struct time_change *whole = &changes->whole;
    const struct measure *measure = changes->models[OLD]->options.measure;
    char *percent = growth(whole->seconds[OLD], whole->seconds[NEW]);

    terminal_say(&printer->terminal, "%s %s: %.3f s in %s, %.3f s in %s: %+.3f s (%s).",
                 changes->by_kernel ? "CPU" : "Sampled",
                 measure == &measures[MEASURE_CPU] ? "time" : measure->noun, whole->seconds[OLD],
                 changes->options->old_path, whole->seconds[NEW], changes->options->new_path,
                 time_delta(whole), percent);
    if (changes->models[OLD]->filter)
        terminal_say(&printer->terminal, "Both are filtered by %s.", changes->models[OLD]->filter);
    if (changes->by_kernel &&
        changes->models[OLD]->overhead.seconds + changes->models[NEW]->overhead.seconds > 0)
        terminal_say(&printer->terminal, "Profiling overhead is %.3f s and %.3f s of that.",
                     changes->models[OLD]->overhead.seconds,
                     changes->models[NEW]->overhead.seconds);
    if (changes->suspect)
        terminal_say(&printer->terminal, "Times cannot be judged, since the clock may have skewed "
                                         "them: see the notes. Calls are exact.");
    free(percent);
}

static void add_time_row(struct table *table, const struct change *change, const char *label,
                         bool suspect)
{
    const struct time_change *self = &change->self;

    table_add(table, "%+.3f", time_delta(self));
    add_growth(table, self->seconds[OLD], self->seconds[NEW]);
    table_add(table, "%s",
              is_noise(self)         ? "noise"
              : suspect              ? "unsure"
              : time_delta(self) > 0 ? "slower"
                                     : "faster");
    table_add(table, "%.3f", self->seconds[OLD]);
    table_add(table, "%.3f", self->seconds[NEW]);
    table_add(table, "%.3f", self->margin);
    table_add(table, "%s", label);
    if (is_noise(self))
        table_fade_row(table);
}

static void print_times(const struct printer *printer, const struct changes *changes)
{
    static const struct column columns[] = {
        {"self s", 0, NULL},
        {"change", 0, NULL},
        {"verdict", 0, NULL},
        {"old s", COLUMN_OPTIONAL, NULL},
        {"new s", COLUMN_OPTIONAL, NULL},
        {"margin s", COLUMN_OPTIONAL, NULL},
        {"function", COLUMN_TEXT, NULL},
    };
    struct table table = TABLE_OF(NULL, columns);
    size_t beyond_noise = 0, unlisted = 0;

    for (size_t i = 0; i < changes->count && time_delta(&changes->items[i].self) != 0; i++) {
        bool noise = is_noise(&changes->items[i].self);

        beyond_noise += !noise;
        if (noise && i >= USUAL_ROWS)
            unlisted++;
        else
            add_time_row(&table, &changes->items[i], change_label(printer, &changes->items[i]),
                         changes->suspect);
    }
    if (table.cell_count)
        table_finish(&table, &printer->terminal);
    if (unlisted)
        terminal_say(&printer->terminal, "Smaller changes, all within noise: %zu.", unlisted);
    if (!beyond_noise)
        terminal_say(&printer->terminal, "No function's time changed beyond sampling noise.");
}

static int compare_calls(const void *left, const void *right)
{
    const struct change *a = *(const struct change *const *)left;
    const struct change *b = *(const struct change *const *)right;

    return calls_distance(a) != calls_distance(b) ? COMPARE(calls_distance(b), calls_distance(a))
                                                  : COMPARE(a, b);
}

static void add_calls_rows(struct table *table, const struct change *change, const char *label)
{
    const struct figures *old = change->function[OLD], *new = change->function[NEW];

    for (int recursive = 0; recursive <= 1; recursive++) {
        uint64_t before = recursive ? old->recursive_calls : old->calls;
        uint64_t after = recursive ? new->recursive_calls : new->calls;

        if (before == after)
            continue;
        table_add(table, "%c%" PRIu64, after > before ? '+' : '-',
                  after > before ? after - before : before - after);
        add_growth(table, (double)before, (double)after);
        table_add_count(table, true, before);
        table_add_count(table, true, after);
        table_add(table, "%s%s", label, recursive ? " (recursive)" : "");
    }
}

static void print_calls(const struct printer *printer, const struct changes *changes)
{
    static const struct column columns[] = {
        {"calls", 0, NULL},
        {"change", 0, NULL},
        {"old", COLUMN_OPTIONAL, NULL},
        {"new", COLUMN_OPTIONAL, NULL},
        {"function", COLUMN_TEXT, NULL},
    };
    struct table table = TABLE_OF(NULL, columns);
    const struct change **changed = XCNEWVEC(const struct change *, changes->count);
    size_t count = 0;

    for (size_t i = 0; i < changes->count; i++)
        if (calls_distance(&changes->items[i]))
            changed[count++] = &changes->items[i];
    qsort(changed, count, sizeof *changed, compare_calls);
    for (size_t i = 0; i < count && i < USUAL_ROWS; i++)
        add_calls_rows(&table, changed[i], change_label(printer, changed[i]));
    if (count)
        table_finish(&table, &printer->terminal);
    else
        terminal_say(&printer->terminal, "No function's calls changed.");
    if (count > USUAL_ROWS)
        terminal_say(&printer->terminal,
                     "Smaller changes in calls, which --format=json lists: %zu.",
                     count - USUAL_ROWS);
    free(changed);
}

static void print_regression(const struct printer *printer, const struct changes *changes,
                             const char *name, const struct time_change *change)
{
    if (change->regressed)
        terminal_say(&printer->terminal, "Regression above %g%%: %s, from %.3f s to %.3f s.",
                     changes->options->threshold_percent, name, change->seconds[OLD],
                     change->seconds[NEW]);
}

static void print_verdict(const struct printer *printer, const struct changes *changes)
{
    fputc('\n', printer->terminal.out);
    print_regression(printer, changes, "the whole run", &changes->whole);
    for (size_t i = 0; i < changes->count; i++)
        print_regression(printer, changes, change_label(printer, &changes->items[i]),
                         &changes->items[i].self);
    if (changes->suspect)
        terminal_say(&printer->terminal, "No regression is flagged, since times cannot be judged.");
    else if (!changes->regressed)
        terminal_say(&printer->terminal, "No regression above %g%%.",
                     changes->options->threshold_percent);
}

void changes_print_text(FILE *out, const struct changes *changes)
{
    struct printer printer = {.terminal = terminal_open(out)};

    for (enum side side = OLD; side < SIDES; side++)
        printer.labels[side] =
            terminal_function_labels(&printer.terminal, changes->models[side]->code);
    print_whole(&printer, changes);
    print_times(&printer, changes);
    print_calls(&printer, changes);
    terminal_say_notes(&printer.terminal, changes->models[OLD], changes->options->old_path);
    terminal_say_notes(&printer.terminal, changes->models[NEW], changes->options->new_path);
    if (changes->options->has_threshold)
        print_verdict(&printer, changes);
    for (enum side side = OLD; side < SIDES; side++)
        free_names(printer.labels[side], changes->models[side]->code->function_count);
}
