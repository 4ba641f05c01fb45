/* Adds up the profile's samples by owner and function. */
#include "report/view/portions.h"

#include "report/base/array.h"

static bool samples_name_threads(const struct profile *profile)
{
    for (size_t i = 0; i < profile->sample_count; i++)
        if (profile->samples[i].thread == NO_INDEX)
            return false;
    return true;
}

static void add_samples(struct portions *portions, const struct slice *slice,
                        const uint32_t *owners)
{
    const struct profile *profile = slice->graph->profile;
    uint32_t *charged = slice_charged_nodes(slice);
    struct pair_map map = {0};
    size_t capacity = 0;

    for (size_t i = 0; i < profile->sample_count; i++) {
        const struct profile_sample *sample = &profile->samples[i];
        uint32_t owner = owners[sample->thread], node = charged[sample->node];

        if (owner == NO_INDEX || node == NO_INDEX)
            continue;

        uint32_t function = graph_function_at(slice->graph, profile->nodes[node].at);
        uint32_t portion = pair_map_add(&map, owner, function);
        if (portion == portions->count)
            *ARRAY_PUSH(portions->items, portions->count, capacity) =
                (struct portion){.owner = owner, .function = function};
        cost_add(&portions->items[portion].cost, seconds_from_ns(sample->ns), sample->hits);
        cost_add(&portions->sums[owner], seconds_from_ns(sample->ns), sample->hits);
    }
    pair_map_free(&map);
    free(charged);
}

bool portions_collect(struct portions *portions, const struct slice *slice, const uint32_t *owners,
                      size_t owner_count, struct diagnostics *diagnostics)
{
    const struct profile *profile = slice->graph->profile;
    bool by_thread = samples_name_threads(profile);

    *portions = (struct portions){.sums = XCNEWVEC(struct cost, owner_count)};
    if (!profile->process_count)
        return fail(diagnostics, "a classic profile records no threads or processes; link the "
                                 "program with -lgmonx to get them");
    if (slice->filter && !(by_thread && slice->graph->measured))
        return fail(diagnostics, "%s needs each thread's stacks, which this profile does not hold",
                    slice->filter);
    if (by_thread) {
        add_samples(portions, slice, owners);
        return true;
    }
    for (size_t i = 0; i < profile->thread_count; i++)
        if (owners[i] != NO_INDEX)
            cost_add(&portions->sums[owners[i]], seconds_from_ns(profile->threads[i].sampled_ns),
                     profile->threads[i].hits);
    return true;
}

void portions_free(struct portions *portions)
{
    free(portions->items);
    free(portions->sums);
}
