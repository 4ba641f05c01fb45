/* Time by thread, with the function that each spent most of it in. */
#include "report/base/array.h"
#include "report/slice/distinct.h"
#include "report/view/portions.h"
#include "report/view/writers.h"

#include <inttypes.h>

struct thread_row {
    const struct profile_thread *thread;
    struct cost sampled;
    const struct portion *busiest; /* or NULL */
};

static int compare_rows(const void *left, const void *right)
{
    const struct thread_row *a = left, *b = right;

    return a->sampled.seconds != b->sampled.seconds
               ? COMPARE(b->sampled.seconds, a->sampled.seconds)
               : COMPARE(a->thread, b->thread);
}

static struct thread_row *collect_rows(const struct graph *graph, const struct portions *portions)
{
    const struct profile *profile = graph->profile;
    struct thread_row *rows = XCNEWVEC(struct thread_row, profile->thread_count);

    for (size_t i = 0; i < profile->thread_count; i++)
        rows[i] = (struct thread_row){&profile->threads[i], portions->sums[i], NULL};
    for (size_t i = 0; i < portions->count; i++) {
        const struct portion *portion = &portions->items[i],
                             **busiest = &rows[portion->owner].busiest;

        if (graph->functions[portion->function].kind == FUNCTION_OVERHEAD)
            continue;
        if (!*busiest || portion->cost.seconds > (*busiest)->cost.seconds)
            *busiest = portion;
    }
    qsort(rows, profile->thread_count, sizeof *rows, compare_rows);
    return rows;
}

static void add_row(struct table *table, const struct slice *slice, const struct thread_row *row,
                    char **names)
{
    const struct profile *profile = slice->graph->profile;
    const struct profile_thread *thread = row->thread;
    const struct gmonfmt_process *process = &profile->processes[thread->process].record;

    view_add_share(table, slice, row->sampled);
    table_add(table, "%.3f", seconds_from_ns(thread->cpu_ns));
    table_add_count(table, process->rank >= 0, process->rank);
    table_add_count(table, profile->process_count > 1, process->pid);
    if (thread->tid)
        table_add_count(table, true, thread->tid);
    else
        table_add(table, "%" PRIu64 " threads", thread->threads);
    table_add(table, "%s", thread->name);
    if (row->busiest && row->sampled.seconds > 0)
        table_add(table, "%3.0f%% %s", 100 * row->busiest->cost.seconds / row->sampled.seconds,
                  names[row->busiest->function]);
    else
        table_add_blank(table);
}

static void write_threads(FILE *out, const struct slice *slice, const struct portions *portions)
{
    static const struct column columns[] = {
        {"sampled s", 0}, {"%", 0},   {"CPU s", COLUMN_OPTIONAL}, {"rank", 0},
        {"pid", 0},       {"tid", 0}, {"name", COLUMN_TEXT},      {"busiest function", COLUMN_TEXT},
    };
    const struct profile *profile = slice->graph->profile;
    struct terminal terminal = view_begin(out, slice, "Threads");
    struct table table = TABLE_OF(columns);
    struct thread_row *rows = collect_rows(slice->graph, portions);
    char **names = terminal_function_labels(&terminal, slice->graph);

    for (size_t i = 0; i < profile->thread_count; i++)
        add_row(&table, slice, &rows[i], names);
    table_finish(&table, &terminal);
    free_names(names, slice->graph->function_count);
    free(rows);
}

bool view_threads(FILE *out, const struct slice *slice, struct diagnostics *diagnostics)
{
    size_t count = slice->graph->profile->thread_count;
    uint32_t *owners = XCNEWVEC(uint32_t, count);
    struct portions portions;

    for (uint32_t i = 0; i < count; i++)
        owners[i] = i;

    bool collected = portions_collect(&portions, slice, owners, count, diagnostics);
    if (collected)
        write_threads(out, slice, &portions);
    portions_free(&portions);
    free(owners);
    return collected;
}
