/* Interns samples in the arena, so that the profile grows with distinct stacks only. */
#include "mcount/sample/samples.h"

#include "mcount/state.h"
#include "mcount/store/arena.h"

bool samples_add(uint32_t thread, uint32_t node, uint64_t ns, uint64_t hits)
{
    struct gmonfmt_sample empty = {.thread = thread, .node = node};
    uint64_t *record = node ? map_at(&state.samples, (struct map_key){node, thread, 0}) : NULL;

    if (record && !*record)
        *record = (uintptr_t)arena_append(
            &(struct gmonfmt_body){GMONFMT_SAMPLES, {{&empty, sizeof empty}}});
    if (!record || !*record)
        return false;

    struct gmonfmt_sample *sample = (struct gmonfmt_sample *)*record;

    sample->ns += ns;
    sample->hits += hits;
    return true;
}
