/* Time by process or MPI rank, and how evenly it is spread. */
#include "report/json/json.h"
#include "report/view/spreads.h"
#include "report/view/writers.h"

static void list_members(const struct terminal *terminal, const struct model *model,
                         const struct team *team)
{
    static const struct column columns[] = {
        {"rank", 0, "rank"},
        {"pid", 0, "pid"},
        {"CPU s", 0, "cpu_seconds"},
        {"sampled s", 0, "sampled_seconds"},
        {"%", 0, "percent"},
        {"host", COLUMN_TEXT | COLUMN_OPTIONAL, "host"},
        {"state", COLUMN_TEXT, "state"},
        {"command", COLUMN_TEXT, "command"},
    };
    struct table table = TABLE_OF("rows", columns);

    for (size_t i = 0; i < team->count; i++) {
        const struct member *member = &team->members[i];
        const char *ended_by = NULL;
        const char *ending =
            member->unfinished ? process_ending(member->unfinished, &ended_by) : "";

        table_add_count(&table, team->kind == TEAM_RANKS, member->process->record.rank);
        table_add_count(&table, true, member->process->record.pid);
        table_add_number(&table, "%.3f", member->cpu_seconds);
        view_add_share(&table, model, team->members[i].sampled);
        table_add(&table, "%s", member->process->host);
        table_add(&table, "%s", ended_by ?: ending);
        table_add(&table, "%s", member->process->command);
    }
    table_finish(&table, terminal);
    if (team->left_out)
        terminal_say(terminal, "Processes without a rank, which are left out: %zu.",
                     team->left_out);
}

bool view_processes(const struct terminal *terminal, const struct model *model,
                    struct diagnostics *diagnostics)
{
    if (!model_check_threads(model, "this view", diagnostics))
        return false;

    struct team team = team_of_processes(model);

    view_begin(terminal, model, team.kind == TEAM_RANKS ? "Ranks" : "Processes");
    list_members(terminal, model, &team);
    view_balance(terminal, model, &team);
    team_free(&team);
    return true;
}
