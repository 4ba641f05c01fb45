/* The list of views, and their common heading. */
#include "report/view/view.h"

#include "report/base/array.h"
#include "report/view/writers.h"

#include <inttypes.h>

static const struct view views[] = {
    {"tree", false, view_tree},        {"callers", false, view_callers},
    {"image", false, view_images},     {"thread", true, view_threads},
    {"process", true, view_processes}, {"rank", true, view_processes},
    {"line", false, view_lines},
};

const struct view *view_find(const char *name, struct diagnostics *diagnostics)
{
    for (size_t i = 0; i < ARRAY_SIZE(views); i++)
        if (strcmp(views[i].name, name) == 0)
            return &views[i];

    char *names = xstrdup(views[0].name);
    for (size_t i = 1; i < ARRAY_SIZE(views); i++)
        names = reconcat(names, names, ", ", views[i].name, NULL);
    fail(diagnostics, "there is no view '%s'; the views are %s", name, names);
    free(names);
    return NULL;
}

struct terminal view_begin(FILE *out, const struct slice *slice, const char *title)
{
    const struct graph *graph = slice->graph;
    struct terminal terminal = terminal_open(out);
    char *cpu = graph->profile->process_count
                    ? xasprintf(", out of %.3f s of CPU time", graph->cpu_seconds)
                    : xstrdup("");

    terminal_say(&terminal, "%s of %s: %.3f s in %" PRIu64 " samples%s.", title,
                 program_name(graph), graph->sampled_seconds, graph->hits, cpu);
    if (slice->filter)
        terminal_say(&terminal, "%s leaves %.3f s; percentages are of that.", slice->filter,
                     slice->whole.seconds);
    if (!graph->measured && graph->sampled_seconds > 0)
        terminal_say(&terminal, "The profile has no stacks: callers' shares of time are estimated "
                                "from call counts.");
    free(cpu);
    return terminal;
}

void view_add_share(struct table *table, const struct slice *slice, struct cost cost)
{
    table_add_cost(table, cost);
    table_add(table, "%.1f", slice_percent(slice, cost.seconds));
}
