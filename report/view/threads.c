/* Time by thread, with the function that each spent most of it in, and how evenly it is spread.
 */
#include "report/view/spreads.h"
#include "report/view/writers.h"

struct thread_row {
    const struct profile_thread *thread;
    struct cost sampled;
    const struct group *busiest; /* or NULL */
};

static int compare_rows(const void *left, const void *right)
{
    const struct thread_row *a = left, *b = right;

    return COMPARE(b->sampled.seconds, a->sampled.seconds) ?: COMPARE(a->thread, b->thread);
}

static struct thread_row *collect_rows(const struct profile *profile, const struct groups *groups)
{
    struct thread_row *rows = XCNEWVEC(struct thread_row, profile->thread_count);

    for (size_t i = 0; i < profile->thread_count; i++)
        rows[i].thread = &profile->threads[i];
    for (size_t i = 0; i < groups->count; i++) {
        const struct group *group = &groups->items[i];
        struct thread_row *row = &rows[group->thread];

        cost_add(&row->sampled, group->cost);
        if (!row->busiest || group->cost.seconds > row->busiest->cost.seconds)
            row->busiest = group;
    }
    qsort(rows, profile->thread_count, sizeof *rows, compare_rows);
    return rows;
}

static void add_row(struct table *table, const struct model *model, const struct thread_row *row,
                    char **names)
{
    const struct profile *profile = model->profile;
    const struct profile_thread *thread = row->thread;
    const struct gmonfmt_process *process = &profile->processes[thread->process].record;

    view_add_share(table, model, row->sampled);
    table_add_number(table, "%.3f", seconds_from_ns(thread->cpu_ns));
    table_add_count(table, process->rank >= 0, process->rank);
    table_add_count(table, profile->process_count > 1, process->pid);
    table_add_count(table, thread->tid, thread->tid);
    table_add_count(table, !thread->tid, thread->threads);
    table_add(table, "%s", thread->name);
    if (row->busiest && row->sampled.seconds > 0) {
        table_add_number(table, "%3.0f%%", 100 * row->busiest->cost.seconds / row->sampled.seconds);
        table_add(table, "%s", names[row->busiest->function]);
    } else {
        table_add_blank(table);
        table_add_blank(table);
    }
}

static void list_balance(const struct terminal *terminal, const struct model *model)
{
    struct team team = team_of_threads(model);

    if (team.size > 1 || terminal->json)
        view_balance(terminal, model, &team);
    if (team.size > 1 && team.left_out)
        terminal_say(terminal,
                     "Threads left out of that, with under %g%% of the busiest's time: %zu.",
                     100 * LEAST_THREAD_SHARE, team.left_out);
    team_free(&team);
}

bool view_threads(const struct terminal *terminal, const struct model *model,
                  struct diagnostics *diagnostics)
{
    static const struct column columns[] = {
        {"sampled s", 0, "sampled_seconds"},
        {"%", 0, "percent"},
        {"CPU s", COLUMN_OPTIONAL, "cpu_seconds"},
        {"rank", 0, "rank"},
        {"pid", 0, "pid"},
        {"tid", 0, "tid"},
        {"threads", 0, "threads"},
        {"name", COLUMN_TEXT, "name"},
        {"", 0, "busiest_percent"},
        {"busiest function", COLUMN_TEXT, "busiest_function"},
    };

    if (!model_check_threads(model, "--view=thread", diagnostics))
        return false;

    struct table table = TABLE_OF("rows", columns);
    struct groups groups = model_groups(model, GROUP_THREAD | GROUP_FUNCTION);
    struct thread_row *rows = collect_rows(model->profile, &groups);
    char **names = terminal_function_labels(terminal, model->code);

    view_begin(terminal, model, "Threads");
    for (size_t i = 0; i < model->profile->thread_count; i++)
        add_row(&table, model, &rows[i], names);
    table_finish(&table, terminal);
    list_balance(terminal, model);
    free_names(names, model->code->function_count);
    free(rows);
    free(groups.items);
    return true;
}
