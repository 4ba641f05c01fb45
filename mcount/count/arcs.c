/* Finds or makes the counter for an arc, and caches it for as long as is safe. */
#include "mcount/count/arcs.h"

#include "mcount/base/lock.h"
#include "mcount/base/sys.h"
#include "mcount/generation.h"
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

    lock_acquire();

    void *block = arena_append(&body);

    lock_release();
    if (block) {
        counters->block = arc_block_at(block, body.parts[0].size);
        counters->block_used = UNUSED_ENTRIES;
    }
    return block;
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

static uint64_t *lasting_counter(struct arc_counters *counters, const struct gmonfmt_arc *arc)
{
    uint64_t *counter = map_at(&counters->by_location, arc_key(arc));

    if (counter && !*counter)
        *counter = (uintptr_t)new_counter(counters, arc);
    return counter ? (uint64_t *)*counter : NULL;
}

/* Returns the stamp under which the arc may be cached; 0 if it may not be. */
static int64_t identify(uintptr_t caller, uintptr_t callee, struct gmonfmt_arc *arc)
{
    const struct mapping *caller_mapping = permanent_find(caller);
    const struct mapping *callee_mapping = permanent_find(callee);
    int64_t stamp = GENERATION_FOREVER;
    struct location from, to;

    if (caller_mapping && callee_mapping) {
        from = mapping_location(caller_mapping, caller);
        to = mapping_location(callee_mapping, callee);
    } else {
        lock_acquire();
        from = registry_locate(caller, LOOKUP_CALLER);
        to = registry_locate(callee, LOOKUP_CALLEE);
        stamp = generation_settled() ? generation_stamp() : 0;
        lock_release();
    }
    *arc = (struct gmonfmt_arc){from.address, to.address, 0, from.image, to.image};
    return stamp;
}

bool arcs_count(struct arc_counters *counters, uintptr_t caller, uintptr_t callee)
{
    struct gmonfmt_arc arc;

    /* A return address may lie in the next function, if the call never returns. */
    int64_t stamp = identify(caller - 1, callee - 1, &arc);
    int64_t current = generation_word();
    struct arc_slot *slot =
        stamp ? table_slot(&counters->table, caller, callee, current > 0 ? current : 1) : NULL;
    uint64_t *counter = NULL;

    if (slot && slot->stamp == GENERATION_FOREVER)
        counter = slot->counter;
    else if (arc.caller_image && arc.callee_image)
        counter = slot && stamp == GENERATION_FOREVER ? new_counter(counters, &arc)
                                                      : lasting_counter(counters, &arc);
    if (!counter)
        return false;
    __atomic_store_n(counter, *counter + 1, __ATOMIC_RELEASE);
    if (slot) {
        slot->counter = counter;
        slot->stamp = stamp;
    }
    return true;
}
