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

static uint64_t distance(uint64_t before, uint64_t after)
{
    return before > after ? before - after : after - before;
}

uint64_t calls_distance(const struct change *change)
{
    const struct figures *before = change->function[OLD], *after = change->function[NEW];

    return distance(before->calls, after->calls) +
           distance(before->recursive_calls, after->recursive_calls);
}

static struct time_change compare_costs(const struct model *const models[SIDES], struct cost before,
                                        struct cost after, double threshold)
{
    return (struct time_change){
        .seconds = {before.seconds, after.seconds},
        .margin = noise_margin(before, models[OLD]->whole, after, models[NEW]->whole, threshold),
    };
}

static bool is_past_threshold(const struct time_change *change, const struct changes *changes)
{
    const struct diff_options *options = changes->options;

    return options->has_threshold && !changes->suspect && !is_noise(change) &&
           time_delta(change) > options->threshold_percent / 100 * change->seconds[OLD];
}

/* The kernel's figure has no sampling noise, so only the user's threshold applies to it. */
static void compare_wholes(struct changes *changes, const struct model *const models[SIDES])
{
    changes->by_kernel = models[OLD]->profile->process_count &&
                         models[NEW]->profile->process_count && !models[OLD]->options.focus.count &&
                         models[OLD]->options.measure == &measures[MEASURE_CPU];
    if (changes->by_kernel)
        changes->whole = (struct time_change){
            .seconds = {models[OLD]->cpu_seconds - models[OLD]->paused_seconds,
                        models[NEW]->cpu_seconds - models[NEW]->paused_seconds},
            .margin = LEAST_CPU_CHANGE,
        };
    else
        changes->whole =
            compare_costs(models, models[OLD]->whole, models[NEW]->whole, noise_threshold(1));
    changes->whole.regressed = is_past_threshold(&changes->whole, changes);
    changes->regressed = changes->whole.regressed;
}

static struct change read_match(const struct model *const models[SIDES], const struct match *match)
{
    static const struct figures absent = {0};
    struct change change = {.function = {&absent, &absent}};

    for (enum side side = OLD; side < SIDES; side++) {
        if (match->function[side] != NO_INDEX) {
            change.side = side;
            change.index = match->function[side];
            change.function[side] = &models[side]->functions[change.index];
            change.total[side] = function_total(models[side], change.index);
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

static void compare_functions(struct changes *changes, const struct model *const models[SIDES])
{
    struct match *matches = match_functions(models, &changes->count);
    size_t sampled = 0;

    changes->items = XCNEWVEC(struct change, changes->count);
    for (size_t i = 0; i < changes->count; i++) {
        changes->items[i] = read_match(models, &matches[i]);
        sampled += changes->items[i].function[OLD]->self.seconds > 0 ||
                   changes->items[i].function[NEW]->self.seconds > 0;
    }

    double threshold = noise_threshold(sampled);
    for (size_t i = 0; i < changes->count; i++) {
        struct change *change = &changes->items[i];

        change->self = compare_costs(models, change->function[OLD]->self,
                                     change->function[NEW]->self, threshold);
        /* A new function may be old code under a new name: the whole run's time will tell. */
        change->self.regressed =
            matches[i].function[OLD] != NO_INDEX && is_past_threshold(&change->self, changes) &&
            time_delta(&change->self) >= LEAST_REGRESSION * changes->whole.seconds[OLD];
        changes->regressed |= change->self.regressed;
    }
    qsort(changes->items, changes->count, sizeof *changes->items, compare_changes);
    free(matches);
}

struct changes changes_compute(const struct model *const models[SIDES],
                               const struct diff_options *options)
{
    struct changes changes = {.options = options,
                              .models = {models[OLD], models[NEW]},
                              .suspect = models[OLD]->profile->times_suspect ||
                                         models[NEW]->profile->times_suspect,
                              .measured = models[OLD]->measured && models[NEW]->measured};

    compare_wholes(&changes, models);
    compare_functions(&changes, models);
    return changes;
}
