/* Time by process or MPI rank, and how evenly it is spread.
 *
 * Ranks that wait by spinning all use the same CPU time, so the spread is also given for each
 * function. Where there are ranks, a rank's processes count as one and the launcher is left out. */
#include "report/base/array.h"
#include "report/slice/distinct.h"
#include "report/view/portions.h"
#include "report/view/writers.h"

/* A rank, or else a process. */
struct member {
    const struct profile_process *first;
    double cpu_seconds;
    bool cut_short;
};

struct team {
    bool ranked;
    struct member *members;
    size_t count, left_out;
    uint32_t *member_of_thread;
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
    member->cpu_seconds += seconds_from_ns(process->record.cpu_ns);
    member->cut_short |= process->record.ending == GMONFMT_ENDING_NONE;
    return team->count - 1;
}

static struct team form_team(const struct profile *profile)
{
    struct team team = {.members = XCNEWVEC(struct member, profile->process_count),
                        .member_of_thread = XCNEWVEC(uint32_t, profile->thread_count)};
    uint32_t *order = XCNEWVEC(uint32_t, profile->process_count);
    uint32_t *member_of_process = XCNEWVEC(uint32_t, profile->process_count);

    for (uint32_t i = 0; i < profile->process_count; i++) {
        order[i] = i;
        team.ranked |= profile->processes[i].record.rank >= 0;
    }
    qsort_r(order, profile->process_count, sizeof *order, compare_processes, profile->processes);
    for (size_t i = 0; i < profile->process_count; i++)
        member_of_process[order[i]] = join_team(&team, &profile->processes[order[i]]);
    for (size_t i = 0; i < profile->thread_count; i++)
        team.member_of_thread[i] = member_of_process[profile->threads[i].process];
    free(member_of_process);
    free(order);
    return team;
}

static void list_members(const struct terminal *terminal, const struct slice *slice,
                         const struct team *team, const struct portions *portions)
{
    static const struct column columns[] = {
        {"rank", 0},
        {"pid", 0},
        {"CPU s", 0},
        {"sampled s", 0},
        {"%", 0},
        {"host", COLUMN_TEXT | COLUMN_OPTIONAL},
        {"state", COLUMN_TEXT},
        {"command", COLUMN_TEXT},
    };
    struct table table = TABLE_OF(columns);

    for (size_t i = 0; i < team->count; i++) {
        const struct member *member = &team->members[i];
        const char *ending = member->cut_short ? "cut short" : "";

        table_add_count(&table, team->ranked, member->first->record.rank);
        table_add_count(&table, true, member->first->record.pid);
        table_add(&table, "%.3f", member->cpu_seconds);
        view_add_share(&table, slice, portions->sums[i]);
        table_add(&table, "%s", member->first->host);
        table_add(&table, "%s", member->first->running ? "running" : ending);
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
    cost_add(&spread->sum, cost.seconds, cost.hits);
}

static void add_spread(struct table *table, const struct team *team, const struct spread *spread,
                       const char *name)
{
    const struct gmonfmt_process *busiest = &team->members[spread->busiest].first->record;
    double mean = spread->sum.seconds / team->count;

    table_add_cost(table, spread->members < team->count ? (struct cost){0} : spread->least);
    table_add_cost(table, (struct cost){mean, spread->sum.hits});
    table_add_cost(table, spread->most);
    table_add(table, "%.2f", mean > 0 ? spread->most.seconds / mean : 1);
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
static void add_function_spreads(struct table *table, const struct slice *slice,
                                 const struct team *team, const struct portions *portions,
                                 char **names)
{
    size_t count = slice->graph->function_count;
    struct spread *spreads = XCNEWVEC(struct spread, count);

    for (size_t i = 0; i < portions->count; i++) {
        const struct portion *portion = &portions->items[i];

        spreads[portion->function].function = portion->function;
        spread_add(&spreads[portion->function], portion->owner, portion->cost);
    }
    qsort(spreads, count, sizeof *spreads, compare_spreads);
    for (size_t i = 0; i < count; i++) {
        if (slice_percent(slice, spreads[i].most.seconds * team->count) < LEAST_PERCENT)
            break;
        add_spread(table, team, &spreads[i], names[spreads[i].function]);
        table_indent(table, 1);
    }
    free(spreads);
}

static void list_spreads(const struct terminal *terminal, const struct slice *slice,
                         const struct team *team, const struct portions *portions)
{
    const struct column columns[] = {
        {"min s", 0},
        {"mean s", 0},
        {"max s", 0},
        {"max/mean", COLUMN_OPTIONAL},
        {team->ranked ? "max rank" : "max pid", COLUMN_OPTIONAL},
        {"spent in", COLUMN_TEXT},
    };
    struct table table = TABLE_OF(columns);
    struct spread cpu = {0}, sampled = {0};

    for (uint32_t i = 0; i < team->count; i++) {
        /* The kernel's figure is not sampled, and is never marked. */
        spread_add(&cpu, i, (struct cost){team->members[i].cpu_seconds, FEW_SAMPLES});
        spread_add(&sampled, i, portions->sums[i]);
    }
    add_spread(&table, team, &cpu, "CPU time");
    add_spread(&table, team, &sampled, "sampled time");
    if (team->count > 1) {
        char **names = terminal_function_labels(terminal, slice->graph);

        add_function_spreads(&table, slice, team, portions, names);
        free_names(names, slice->graph->function_count);
    }
    table_finish(&table, terminal);
}

bool view_processes(FILE *out, const struct slice *slice, struct diagnostics *diagnostics)
{
    struct team team = form_team(slice->graph->profile);
    struct portions portions;
    bool collected =
        portions_collect(&portions, slice, team.member_of_thread, team.count, diagnostics);

    if (collected) {
        struct terminal terminal = view_begin(out, slice, team.ranked ? "Ranks" : "Processes");

        list_members(&terminal, slice, &team, &portions);
        list_spreads(&terminal, slice, &team, &portions);
    }
    portions_free(&portions);
    free(team.member_of_thread);
    free(team.members);
    return collected;
}
