/* Return addresses are compared from the innermost outwards, so each place that is read has been
 * vouched for by the frames inside it. When there is no room for more, all are forgotten. */
#include "mcount/openmp/trails.h"

#include "mcount/unwind/walkers.h"

#include <string.h>

static size_t set_of(struct trail_key key)
{
    return ((key.site + 31 * key.bottom + key.outer) * UINT64_C(0x9e3779b97f4a7c15) >> 32) %
           TRAIL_SETS;
}

void trails_clear(struct trails *trails)
{
    if (trails->mark_count)
        memset(trails->sets, 0, sizeof trails->sets);
    trails->mark_count = 0;
}

static bool is_present(const struct trails *trails, const struct trail *trail, struct trail_key key)
{
    if (trail->key.site != key.site || trail->key.bottom != key.bottom ||
        trail->key.outer != key.outer || trail->key.news != key.news)
        return false;
    for (size_t i = trail->first; i < (size_t)trail->first + trail->count; i++)
        if (*trails->marks[i].place != trails->marks[i].word)
            return false;
    return true;
}

uint32_t trails_find(const struct trails *trails, struct trail_key key)
{
    const struct trail *set = trails->sets[set_of(key)];

    for (const struct trail *trail = set; trail < set + TRAIL_WAYS; trail++)
        if (is_present(trails, trail, key))
            return trail->node;
    return 0;
}

/* Where the frame that was just stepped out of kept its return address. On both CPUs that is the
 * last register saved; a frame with other rules is tried where a call would have pushed it. */
static bool find_mark(struct frame *frame, const struct site *left, struct trail_mark *mark)
{
    int words = left->kind == SITE_PLAIN && left->step.saved
                    ? left->step.words[__builtin_popcount(left->step.saved) - 1]
                    : -1;

    mark->place = (const uintptr_t *)frame->registers[CPU_STACK_POINTER] + words;
    return frame_load(frame, (uintptr_t)mark->place, &mark->word) &&
           cpu_plain_address(mark->word) == frame->pc;
}

/* False if a return address was not found. Of a very deep stack it takes the inner part. */
static bool lay(struct trails *trails, struct walker *walker, uintptr_t bottom)
{
    struct frame *frame = &walker->frame;

    for (size_t depth = 0; depth < DEEPEST_STACK; depth++) {
        const struct site *site = sites_find(&walker->sites, frame);
        struct trail_mark *mark = &trails->marks[trails->mark_count];

        if (site->planted || sites_step(&walker->sites, site, frame) != STEPPED)
            break;
        if (!find_mark(frame, site, mark))
            return false;
        trails->mark_count += (uintptr_t)mark->place >= bottom;
    }
    return true;
}

void trails_add(struct trails *trails, struct trail_key key, uint32_t node,
                const ucontext_t *context)
{
    struct walker *walker = walkers_take();

    if (!walker)
        return;
    if (trails->mark_count > TRAIL_MARKS - DEEPEST_STACK)
        trails_clear(trails);

    uint32_t first = trails->mark_count;
    size_t set = set_of(key);

    sites_begin_walk(&walker->sites, PLUGINS_LOCK);
    frame_begin(&walker->frame, frame_own_page);
    frame_enter_context(&walker->frame, context);
    if (lay(trails, walker, key.bottom) && trails->mark_count > first)
        trails->sets[set][trails->turns[set]++ % TRAIL_WAYS] =
            (struct trail){key, node, (uint16_t)first, (uint16_t)(trails->mark_count - first)};
    else
        trails->mark_count = first;
    walkers_give_back(walker);
}
