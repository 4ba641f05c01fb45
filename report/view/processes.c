/* Time by process or MPI rank, and how evenly it is spread.
 *
 * Ranks that wait by spinning all use the same CPU time, so the spread is also given for each
 * function. Where there are ranks, a rank's processes count as one and the launcher is left out. */
#include "report/json/json.h"
#include "report/view/writers.h"

/* A rank, or else a process. */
struct member {
    const struct profile_process *first;
    double cpu_seconds;
    struct cost sampled;
    const char *state; /* NULL if all its processes finished */
};

struct team {
    bool ranked;
    struct member *members;
    size_t count, left_out;
    uint32_t *member_of_process; /* or NO_INDEX */
    struct groups parts;         /* by function, with a member in the place of each process */
};

struct spread {
    uint32_t function;
    size_t members; /* how many have added to it */
    struct cost least, most, sum;
    uint32_t busiest;
};

static int compare_processes(const void *left, const void *right, void *processes)
{
    uint32_t i = *(const uint32_t *)left, j = *(const uint32_t *)right;
    const struct gmonfmt_process *a = &((struct profile_process *)processes)[i].record;
    const struct gmonfmt_process *b = &((struct profile_process *)processes)[j].record;

    if (a->rank != b->rank)
        return COMPARE(a->rank, b->rank);
    return a->started_ns != b->started_ns ? COMPARE(a->started_ns, b->started_ns) : COMPARE(i, j);
}

/* Takes processes in the order of their ranks. Returns the member, or NO_INDEX. */
static uint32_t join_team(struct team *team, const struct profile_process *process)
{
    if (team->ranked && process->record.rank < 0) {
        team->left_out++;
        return NO_INDEX;
    }
    if (!team->ranked || !team->count ||
        team->members[team->count - 1].first->record.rank != process->record.rank)
        team->members[team->count++].first = process;

    struct member *member = &team->members[team->count - 1];
    const char *ended_by, *ending = process_ending(process, &ended_by);

    member->cpu_seconds += seconds_from_ns(process->record.cpu_ns);
    if (!gmonfmt_is_finished(process->record.ending))
        member->state = ended_by ?: ending;
    return team->count - 1;
}

static struct team form_team(const struct profile *profile)
{
    struct team team = {.members = XCNEWVEC(struct member, profile->process_count),
                        .member_of_process = XCNEWVEC(uint32_t, profile->process_count)};
    uint32_t *order = XCNEWVEC(uint32_t, profile->process_count);

    for (uint32_t i = 0; i < profile->process_count; i++) {
        order[i] = i;
        team.ranked |= profile->processes[i].record.rank >= 0;
    }
    qsort_r(order, profile->process_count, sizeof *order, compare_processes, profile->processes);
    for (size_t i = 0; i < profile->process_count; i++)
        team.member_of_process[order[i]] = join_team(&team, &profile->processes[order[i]]);
    free(order);
    return team;
}

static void add_up_members(struct team *team, const struct model *model)
{
    struct groups *parts = &team->parts;
    struct pair_map numbers = {0};

    *parts = model_groups(model, GROUP_PROCESS | GROUP_FUNCTION);
    for (size_t i = 0; i < parts->count; i++) {
        struct group group = parts->items[i];
        size_t count = numbers.count;

        group.process = team->member_of_process[group.process];
        if (group.process == NO_INDEX)
            continue;
        cost_add(&team->members[group.process].sampled, group.cost);

        uint32_t part = pair_map_add(&numbers, group.process, group.function);
        if (part == count)
            parts->items[part] = group;
        else
            cost_add(&parts->items[part].cost, group.cost);
    }
    parts->count = numbers.count;
    pair_map_free(&numbers);
}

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

        table_add_count(&table, team->ranked, member->first->record.rank);
        table_add_count(&table, true, member->first->record.pid);
        table_add_number(&table, "%.3f", member->cpu_seconds);
        view_add_share(&table, model, team->members[i].sampled);
        table_add(&table, "%s", member->first->host);
        table_add(&table, "%s", member->state ?: "");
        table_add(&table, "%s", member->first->command);
    }
    table_finish(&table, terminal);
    if (team->left_out)
        terminal_say(terminal, "Processes without a rank, which are left out: %zu.",
                     team->left_out);
}

static void spread_add(struct spread *spread, uint32_t member, struct cost cost)
{
    if (!spread->members || cost.seconds < spread->least.seconds)
        spread->least = cost;
    if (!spread->members || cost.seconds > spread->most.seconds) {
        spread->most = cost;
        spread->busiest = member;
    }
    spread->members++;
    cost_add(&spread->sum, cost);
}

static void add_spread(struct table *table, const struct team *team, const struct spread *spread,
                       const char *name)
{
    const struct gmonfmt_process *busiest = &team->members[spread->busiest].first->record;
    double mean = spread->sum.seconds / team->count;

    table_add_cost(table, spread->members < team->count ? (struct cost){0} : spread->least);
    table_add_cost(table, (struct cost){mean, spread->sum.hits});
    table_add_cost(table, spread->most);
    table_add_number(table, "%.2f", mean > 0 ? spread->most.seconds / mean : 1);
    table_add_count(table, true, team->ranked ? (uint32_t)busiest->rank : busiest->pid);
    table_add(table, "%s", name);
}

static int compare_spreads(const void *left, const void *right)
{
    const struct spread *a = left, *b = right;

    return a->most.seconds != b->most.seconds ? COMPARE(b->most.seconds, a->most.seconds)
                                              : COMPARE(a->function, b->function);
}

/* Lists the functions that matter to at least one member. */
static void add_function_spreads(struct table *table, const struct model *model,
                                 const struct team *team, char **names)
{
    size_t count = model->code->function_count;
    struct spread *spreads = XCNEWVEC(struct spread, count);

    for (size_t i = 0; i < team->parts.count; i++) {
        const struct group *part = &team->parts.items[i];

        spreads[part->function].function = part->function;
        spread_add(&spreads[part->function], part->process, part->cost);
    }
    qsort(spreads, count, sizeof *spreads, compare_spreads);
    for (size_t i = 0; i < count; i++) {
        if (model_percent(model, spreads[i].most.seconds * team->count) < LEAST_PERCENT)
            break;
        add_spread(table, team, &spreads[i], names[spreads[i].function]);
        table_indent(table, 1);
    }
    free(spreads);
}

static void list_spreads(const struct terminal *terminal, const struct model *model,
                         const struct team *team)
{
    const struct column columns[] = {
        {"min s", 0, "min_seconds"},
        {"mean s", 0, "mean_seconds"},
        {"max s", 0, "max_seconds"},
        {"max/mean", COLUMN_OPTIONAL, "max_over_mean"},
        {team->ranked ? "max rank" : "max pid", COLUMN_OPTIONAL,
         team->ranked ? "max_rank" : "max_pid"},
        {"spent in", COLUMN_TEXT, "spent_in"},
    };
    struct table table = TABLE_OF("spread", columns);
    struct spread cpu = {0}, sampled = {0};

    for (uint32_t i = 0; i < team->count; i++) {
        /* The kernel's figure is not sampled, and is never marked. */
        spread_add(&cpu, i, (struct cost){team->members[i].cpu_seconds, FEW_SAMPLES});
        spread_add(&sampled, i, team->members[i].sampled);
    }
    add_spread(&table, team, &cpu, "CPU time");
    add_spread(&table, team, &sampled, "sampled time");
    if (team->count > 1) {
        char **names = terminal_function_labels(terminal, model->code);

        add_function_spreads(&table, model, team, names);
        free_names(names, model->code->function_count);
    }
    table_finish(&table, terminal);
}

bool view_processes(const struct terminal *terminal, const struct model *model,
                    struct diagnostics *diagnostics)
{
    if (!model_check_threads(model, "this view", diagnostics))
        return false;

    struct team team = form_team(model->profile);
    add_up_members(&team, model);
    view_begin(terminal, model, team.ranked ? "Ranks" : "Processes");
    list_members(terminal, model, &team);
    list_spreads(terminal, model, &team);
    free(team.parts.items);
    free(team.member_of_process);
    free(team.members);
    return true;
}
