/* Inserts into the lookup table, expires its arcs, and grows or sweeps it. */
#include "mcount/count/table.h"

#include "mcount/base/sys.h"

#include <sys/mman.h>

/* The first table fills a page, which is all that many threads need. It gives way to one of the
 * usual size as soon as two arcs collide. */
#define FIRST_SLOTS 64
#define USUAL_SLOTS 512
#define SPARE_SLOTS 63

/* A small table is kept sparse, since a second probe costs a mispredicted branch. In a large one
 * cache misses cost more, and memory matters. */
#define LARGEST_SPARSE 16384

#define EXPIRED ((uintptr_t)1 << 63)
#define HASHES_PER_SLOT (ARC_SLOT_SIZE / ARC_HASH_SCALE)

const struct arc_slot no_arcs[2];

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
    return sizeof(struct arc_table) + (slots + SPARE_SLOTS) * sizeof(struct arc_slot);
}

static struct arc_slot *slot_at(struct arc_table *table, uintptr_t hash)
{
    return &table->slots[(hash & table->mask) / HASHES_PER_SLOT];
}

bool table_is_current(const struct arc_slot *slot)
{
    return slot->callee && !(slot->callee & EXPIRED);
}

static bool is_another(const struct arc_slot *slot, const struct arc_slot *arc)
{
    return slot->callee &&
           ((slot->callee & ~EXPIRED) != arc->callee || slot->caller != arc->caller ||
            (arc->counter && slot->counter != arc->counter));
}

static struct arc_slot *second_slot(struct arc_table *table, const struct arc_slot *arc)
{
    return slot_at(table, arc->caller * arc->callee >> ARC_REHASH_SHIFT);
}

/* The arc's slot or a free one; NULL rather than the very last, which must stay free. */
static struct arc_slot *probe(struct arc_table *table, const struct arc_slot *arc)
{
    struct arc_slot *slot = slot_at(table, arc->caller);

    if (is_another(slot, arc))
        slot = second_slot(table, arc);
    while (is_another(slot, arc))
        slot++;
    return slot < table->slots + slot_count(table) + SPARE_SLOTS - 1 ? slot : NULL;
}

void table_fill(struct arc_cache *cache, struct arc_slot *slot, struct arc_slot arc)
{
    if (table_is_current(slot))
        return;
    if (slot->callee)
        cache->table->expired--;
    else
        cache->table->used++;
    *slot = arc;
}

/* An arc that finds no slot is left out, and merely misses again. */
static void move_current(struct arc_table *from, struct arc_cache *to)
{
    size_t slots = slot_count(from);

    for (size_t i = 0; i < slots + SPARE_SLOTS; i++) {
        const struct arc_slot *old = &from->slots[i];
        struct arc_slot *slot = table_is_current(old) ? probe(to->table, old) : NULL;

        if (slot)
            table_fill(to, slot, *old);
    }

    /* The kernel keeps locked pages. A twin may stay so, since it will be used again. */
    if (SYS(madvise, from, bytes_for(slots), MADV_DONTNEED) != 0 && to->table->twin != from &&
        SYS(munlock, from, bytes_for(slots)) == 0)
        SYS(madvise, from, bytes_for(slots), MADV_DONTNEED);
}

/* A table that has filled up with arcs of unloaded plugins is swept into its twin, so that
 * reloading does not make it grow. */
static bool replace(struct arc_cache *cache)
{
    struct arc_table *old = cache->table;
    bool sweep = old && slot_count(old) >= USUAL_SLOTS && old->expired > old->used / 2;
    size_t slots = !old ? FIRST_SLOTS : larger(slot_count(old) * (sweep ? 1 : 2), USUAL_SLOTS);
    struct arc_table *table = sweep && old->twin ? old->twin : sys_allocate_table(bytes_for(slots));

    if (!table)
        return false;
    *table = (struct arc_table){.mask = (uint32_t)((slots - 1) * HASHES_PER_SLOT),
                                .twin = sweep ? old : NULL};

    /* A locked twin is not empty. */
    for (size_t i = 0; sweep && i < slots + SPARE_SLOTS; i++)
        table->slots[i] = (struct arc_slot){0};
    cache->table = table;
    if (old)
        move_current(old, cache);
    return true;
}

static bool has_room(struct arc_table *table, const struct arc_slot *slot, uintptr_t caller)
{
    return table->used < arcs_allowed(slot_count(table)) &&
           (slot_count(table) >= USUAL_SLOTS || slot == slot_at(table, caller));
}

struct arc_slot *table_slot(struct arc_cache *cache, struct arc_slot arc)
{
    struct arc_slot *slot = cache->table ? probe(cache->table, &arc) : NULL;

    if (slot && (slot->callee || has_room(cache->table, slot, arc.caller)))
        return slot;
    if (backoff_due(&cache->growth) && backoff_note(&cache->growth, replace(cache)))
        return probe(cache->table, &arc);

    /* In a table any fuller, probes would grow long. */
    return slot && cache->table->used < slot_count(cache->table) / 4 * 3 ? slot : NULL;
}

static void expire_if_same(struct arc_table *table, struct arc_slot *slot,
                           const struct arc_slot *arc)
{
    if (slot->callee == arc->callee && slot->caller == arc->caller) {
        __atomic_store_n(&slot->callee, slot->callee | EXPIRED, __ATOMIC_RELAXED);
        table->expired++;
    }
}

void table_expire(struct arc_cache *cache, uintptr_t caller, uintptr_t callee)
{
    struct arc_table *table = cache->table;
    struct arc_slot arc = {.callee = callee, .caller = caller};

    expire_if_same(table, slot_at(table, caller), &arc);
    for (struct arc_slot *slot = second_slot(table, &arc); slot->callee; slot++)
        expire_if_same(table, slot, &arc);
}
