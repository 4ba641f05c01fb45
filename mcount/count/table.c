/* Inserts into the lookup table, expires its arcs, and grows or sweeps it. */
#include "mcount/count/table.h"

#include "mcount/base/sys.h"

#include <sys/mman.h>

#define FIRST_SLOTS 512
#define SPARE_SLOTS 63

/* A small table is kept sparse, since a second probe costs a mispredicted branch. In a large one
 * cache misses cost more, and memory matters. */
#define LARGEST_SPARSE 16384

#define EXPIRED ((uintptr_t)1 << 63)
#define HASHES_PER_SLOT (ARC_SLOT_SIZE / ARC_HASH_SCALE)

const struct arc_slot no_arcs[2];

/* Ends each cache's list of passing arcs. A cache that has a list is in `with_passing`. */
static struct arc_slot end_of_passing;
static struct arc_cache *with_passing;

static size_t slot_count(const struct arc_table *table)
{
    return table->mask / HASHES_PER_SLOT + 1;
}

static size_t arcs_allowed(size_t slots)
{
    return slots <= LARGEST_SPARSE ? slots / 8 : slots / 3;
}

static size_t bytes_for(size_t slots)
{
    size_t bytes = sizeof(struct arc_table) + (slots + SPARE_SLOTS) * sizeof(struct arc_slot);

    return (bytes + CPU_LARGEST_PAGE - 1) / CPU_LARGEST_PAGE * CPU_LARGEST_PAGE;
}

static struct arc_slot *slot_at(struct arc_table *table, uintptr_t hash)
{
    return &table->slots[(hash & table->mask) / HASHES_PER_SLOT];
}

static bool is_current(const struct arc_slot *slot)
{
    return slot->callee && !(slot->callee & EXPIRED);
}

static bool is_another(const struct arc_slot *slot, const struct arc_slot *arc)
{
    return slot->callee &&
           ((slot->callee & ~EXPIRED) != arc->callee || slot->caller != arc->caller ||
            (arc->counter && slot->counter != arc->counter));
}

/* The arc's slot or a free one; NULL rather than the very last, which must stay free. */
static struct arc_slot *probe(struct arc_table *table, const struct arc_slot *arc)
{
    struct arc_slot *slot = slot_at(table, arc->caller);

    if (is_another(slot, arc))
        slot = slot_at(table, arc->caller * arc->callee >> ARC_REHASH_SHIFT);
    while (is_another(slot, arc))
        slot++;
    return slot < table->slots + slot_count(table) + SPARE_SLOTS - 1 ? slot : NULL;
}

void table_fill(struct arc_cache *cache, struct arc_slot *slot, struct arc_slot arc, bool passing)
{
    if (is_current(slot))
        return;
    cache->table->used += !slot->callee;
    if (passing && !cache->first_passing) {
        cache->first_passing = &end_of_passing;
        cache->next_with_passing = with_passing;
        with_passing = cache;
    }
    arc.next_passing = passing ? cache->first_passing : NULL;
    *slot = arc;
    if (passing)
        cache->first_passing = slot;
}

static size_t count_current(const struct arc_table *table)
{
    size_t count = 0;

    for (size_t i = 0; i < slot_count(table) + SPARE_SLOTS; i++)
        count += is_current(&table->slots[i]);
    return count;
}

/* An arc that finds no slot is left out, and merely misses again. */
static void move_current(struct arc_table *from, struct arc_cache *to)
{
    if (to->first_passing)
        to->first_passing = &end_of_passing;
    for (size_t i = 0; i < slot_count(from) + SPARE_SLOTS; i++) {
        const struct arc_slot *old = &from->slots[i];
        struct arc_slot *slot = is_current(old) ? probe(to->table, old) : NULL;

        if (slot)
            table_fill(to, slot, *old, old->next_passing);
    }
    SYS(madvise, from, bytes_for(slot_count(from)), MADV_DONTNEED);
}

/* A table that has filled up with arcs of unloaded plugins is swept into its twin, so that
 * reloading does not make it grow. */
static bool replace(struct arc_cache *cache)
{
    struct arc_table *old = cache->table;
    bool sweep = old && count_current(old) < old->used / 2;
    size_t slots = !old ? FIRST_SLOTS : slot_count(old) * (sweep ? 1 : 2);
    struct arc_table *table = sweep && old->twin ? old->twin : sys_allocate_table(bytes_for(slots));

    if (!table)
        return false;
    *table = (struct arc_table){.mask = (uint32_t)((slots - 1) * HASHES_PER_SLOT),
                                .twin = sweep ? old : NULL};

    /* A locked page ignores MADV_DONTNEED, so the twin may not be empty. */
    for (size_t i = 0; sweep && i < slots + SPARE_SLOTS; i++)
        table->slots[i] = (struct arc_slot){0};
    cache->table = table;
    if (old)
        move_current(old, cache);
    return true;
}

struct arc_slot *table_slot(struct arc_cache *cache, struct arc_slot arc)
{
    struct arc_slot *slot = cache->table ? probe(cache->table, &arc) : NULL;

    if (slot && (slot->callee || cache->table->used < arcs_allowed(slot_count(cache->table))))
        return slot;
    return replace(cache) ? probe(cache->table, &arc) : slot;
}

void table_expire_all(void)
{
    for (struct arc_cache *cache = with_passing; cache; cache = cache->next_with_passing) {
        for (struct arc_slot *slot = cache->first_passing, *next; slot != &end_of_passing;
             slot = next) {
            next = slot->next_passing;
            slot->next_passing = NULL;
            __atomic_store_n(&slot->callee, slot->callee | EXPIRED, __ATOMIC_RELAXED);
        }
        cache->first_passing = NULL;
    }
    with_passing = NULL;
}

void table_forget(void)
{
    with_passing = NULL;
}
