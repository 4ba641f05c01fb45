/* Finds or makes the counter for an arc, and caches it for as long as is safe. */
#include "mcount/count/arcs.h"

#include "mcount/base/sys.h"
#include "mcount/image/permanent.h"
#include "mcount/image/registry.h"

#define FIRST_BLOCK 16
#define LARGEST_BLOCK 1024

/* Keeps one thread's counters off the cache lines of the records before them. */
#define UNUSED_ENTRIES 8

static bool start_block(struct arc_counters *counters)
{
    size_t count =
        smaller(counters->block.count ? 2 * counters->block.count : FIRST_BLOCK, LARGEST_BLOCK);
    struct gmonfmt_body body = {GMONFMT_ARCS, {{NULL, count * GMONFMT_ARC_BYTES}}};

    if (!backoff_due(&counters->block_growth))
        return false;

    void *block = arena_append(&body);

    if (block) {
        counters->block = arc_block_at(block, body.parts[0].size);
        counters->block_used = UNUSED_ENTRIES;
    }
    return backoff_note(&counters->block_growth, block);
}

static uint64_t *new_counter(struct arc_counters *counters, const struct gmonfmt_arc *arc)
{
    if (counters->block_used == counters->block.count && !start_block(counters))
        return NULL;

    size_t i = counters->block_used++;
    struct gmonfmt_arc *entry = &counters->block.arcs[i];

    entry->caller_address = arc->caller_address;
    entry->callee_address = arc->callee_address;
    entry->caller_image = arc->caller_image;
    __atomic_store_n(&entry->callee_image, arc->callee_image, __ATOMIC_RELEASE);
    return &counters->block.counts[i];
}

static uint64_t *located_counter(struct arc_counters *counters, const struct gmonfmt_arc *arc)
{
    uint64_t known = map_get(&counters->by_location, arc_key(arc));

    if (known || !backoff_due(&counters->map_growth))
        return (uint64_t *)known;

    uint64_t *counter = map_at(&counters->by_location, arc_key(arc));

    backoff_note(&counters->map_growth, counter);
    if (counter)
        *counter = (uintptr_t)new_counter(counters, arc);
    return counter ? (uint64_t *)*counter : NULL;
}

/* Returns whether both ends are in images that can never be unloaded; if not, gives their groups.
 */
static bool identify(uintptr_t caller, uintptr_t callee, struct gmonfmt_arc *arc,
                     struct arc_group *groups[2])
{
    const struct mapping *caller_mapping = permanent_find(caller);
    const struct mapping *callee_mapping = permanent_find(callee);
    bool permanent = caller_mapping && callee_mapping;
    struct location from = permanent ? mapping_location(caller_mapping, caller)
                                     : registry_locate(caller, LOOKUP_CALLER, &groups[0]);
    struct location to = permanent ? mapping_location(callee_mapping, callee)
                                   : registry_locate(callee, LOOKUP_CALLEE, &groups[1]);

    *arc = (struct gmonfmt_arc){from.address, to.address, 0, from.image, to.image};
    return permanent;
}

static void cache_passing(struct arc_cache *cache, struct arc_slot entry,
                          struct arc_group *const groups[2])
{
    struct arc_slot *slot = groups[0] && groups[1] ? table_slot(cache, entry) : NULL;

    if (slot && !table_is_current(slot) && passing_add(cache, entry, groups[0], groups[1]))
        table_fill(cache, slot, entry);
}

bool arcs_count(struct arc_counters *counters, uintptr_t caller, uintptr_t callee)
{
    struct arc_slot entry = {.callee = callee, .caller = caller}, *slot = NULL;
    struct arc_group *groups[2] = {NULL, NULL};
    struct gmonfmt_arc arc;

    /* A return address may lie in the next function, if the call never returns. */
    bool permanent = identify(caller - 1, callee - 1, &arc, groups);

    if (!arc.caller_image || !arc.callee_image)
        return false;
    if (permanent && (slot = table_slot(&counters->cache, entry)))
        entry.counter = slot->callee ? slot->counter : new_counter(counters, &arc);
    else
        entry.counter = located_counter(counters, &arc);
    if (!entry.counter)
        return false;
    __atomic_store_n(entry.counter, *entry.counter + 1, __ATOMIC_RELEASE);
    if (slot)
        table_fill(&counters->cache, slot, entry);
    else
        cache_passing(&counters->cache, entry, groups);
    return true;
}
