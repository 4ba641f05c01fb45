/* Works out what changed between two runs, and whether it is a regression. */
#include "report/diff/changes.h"

#include "report/base/array.h"
#include "report/diff/noise.h"

#include <math.h>

/* Starting a process varies by about this much. */
#define LEAST_CPU_CHANGE 0.02

/* A function fails the threshold only if it grew by this fraction of the whole old run. */
#define LEAST_REGRESSION 0.01

bool is_noise(const struct time_change *change)
{
    return fabs(time_delta(change)) <= change->margin;
}

uint64_t calls_distance(const struct change *change)
{
    uint64_t before = change->function[OLD]->calls, after = change->function[NEW]->calls;

    return before > after ? before - after : after - before;
}

static struct cost run_cost(const struct graph *graph)
{
    return (struct cost){graph->sampled_seconds, graph->hits};
}

static struct cost self_cost(const struct function *function)
{
    return (struct cost){function->self_seconds, function->self_hits};
}

static struct time_change compare_costs(const struct graph *const graphs[SIDES], struct cost before,
                                        struct cost after, double threshold)
{
    return (struct time_change){
        .seconds = {before.seconds, after.seconds},
        .margin =
            noise_margin(before, run_cost(graphs[OLD]), after, run_cost(graphs[NEW]), threshold),
    };
}

static bool is_past_threshold(const struct time_change *change, const struct diff_options *options)
{
    return options->has_threshold && !is_noise(change) &&
           time_delta(change) > options->threshold_percent / 100 * change->seconds[OLD];
}

/* The kernel's figure has no sampling noise, so only the user's threshold applies to it. */
static void compare_wholes(struct changes *changes, const struct graph *const graphs[SIDES])
{
    changes->by_kernel = graphs[OLD]->profile->process_count && graphs[NEW]->profile->process_count;
    if (changes->by_kernel)
        changes->whole = (struct time_change){
            .seconds = {graphs[OLD]->cpu_seconds - graphs[OLD]->paused_seconds,
                        graphs[NEW]->cpu_seconds - graphs[NEW]->paused_seconds},
            .margin = LEAST_CPU_CHANGE,
        };
    else
        changes->whole =
            compare_costs(graphs, run_cost(graphs[OLD]), run_cost(graphs[NEW]), noise_threshold(1));
    changes->whole.regressed = is_past_threshold(&changes->whole, changes->options);
    changes->regressed = changes->whole.regressed;
}

static struct change read_match(const struct graph *const graphs[SIDES], const struct match *match)
{
    static const struct function absent = {0};
    struct change change = {.function = {&absent, &absent}};

    for (enum side side = OLD; side < SIDES; side++) {
        if (match->function[side] != NO_INDEX) {
            change.side = side;
            change.index = match->function[side];
            change.function[side] = &graphs[side]->functions[change.index];
        }
    }
    return change;
}

static int compare_changes(const void *left, const void *right)
{
    const struct change *a = left, *b = right;
    int order = COMPARE(fabs(time_delta(&b->self)), fabs(time_delta(&a->self)));

    if (!order)
        order = COMPARE(calls_distance(b), calls_distance(a));
    if (!order)
        order = COMPARE(a->side, b->side);
    return order ? order : COMPARE(a->index, b->index);
}

static void compare_functions(struct changes *changes, const struct graph *const graphs[SIDES])
{
    struct match *matches = match_functions(graphs, &changes->count);
    size_t sampled = 0;

    changes->items = XCNEWVEC(struct change, changes->count);
    for (size_t i = 0; i < changes->count; i++) {
        changes->items[i] = read_match(graphs, &matches[i]);
        sampled += changes->items[i].function[OLD]->self_seconds > 0 ||
                   changes->items[i].function[NEW]->self_seconds > 0;
    }

    double threshold = noise_threshold(sampled);
    for (size_t i = 0; i < changes->count; i++) {
        struct change *change = &changes->items[i];

        change->self = compare_costs(graphs, self_cost(change->function[OLD]),
                                     self_cost(change->function[NEW]), threshold);
        /* A new function may be old code under a new name: the whole run's time will tell. */
        change->self.regressed =
            matches[i].function[OLD] != NO_INDEX &&
            is_past_threshold(&change->self, changes->options) &&
            time_delta(&change->self) >= LEAST_REGRESSION * changes->whole.seconds[OLD];
        changes->regressed |= change->self.regressed;
    }
    qsort(changes->items, changes->count, sizeof *changes->items, compare_changes);
    free(matches);
}

struct changes changes_compute(const struct graph *const graphs[SIDES],
                               const struct diff_options *options)
{
    struct changes changes = {.options = options,
                              .graphs = {graphs[OLD], graphs[NEW]},
                              .measured = graphs[OLD]->measured && graphs[NEW]->measured};

    compare_wholes(&changes, graphs);
    compare_functions(&changes, graphs);
    return changes;
}
