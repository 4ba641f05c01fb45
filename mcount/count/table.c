/* Inserts into the lookup table, and grows or sweeps it. */
#include "mcount/count/table.h"

#include "mcount/base/sys.h"

#include <sys/mman.h>

#define FIRST_SLOTS 512
#define SPARE_SLOTS 63

/* A small table is kept sparse, since a second probe costs a mispredicted branch. In a large one
 * cache misses cost more, and memory matters. */
#define LARGEST_SPARSE 16384

const struct arc_slot no_arcs[2];

static size_t slot_count(const struct arc_table *table)
{
    return table->mask / ARC_SLOT_SIZE + 1;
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
    return &table->slots[(hash & table->mask) / ARC_SLOT_SIZE];
}

static bool is_another(const struct arc_slot *slot, uintptr_t caller, uintptr_t callee)
{
    return slot->callee && (slot->callee != callee || slot->caller != caller);
}

/* The key's slot or a free one; NULL rather than the very last, which must stay free. */
static struct arc_slot *probe(struct arc_table *table, uintptr_t caller, uintptr_t callee)
{
    struct arc_slot *slot = slot_at(table, caller << ARC_SITE_SHIFT);

    if (is_another(slot, caller, callee))
        slot = slot_at(table, caller * callee);
    while (is_another(slot, caller, callee))
        slot++;
    return slot < table->slots + slot_count(table) + SPARE_SLOTS - 1 ? slot : NULL;
}

static size_t count_current(const struct arc_table *table, int64_t oldest)
{
    size_t count = 0;

    for (size_t i = 0; i < slot_count(table) + SPARE_SLOTS; i++)
        count += table->slots[i].stamp >= oldest;
    return count;
}

/* An arc that finds no slot is left out, and merely misses again. */
static void move_current(struct arc_table *from, struct arc_table *to, int64_t oldest)
{
    for (size_t i = 0; i < slot_count(from) + SPARE_SLOTS; i++) {
        const struct arc_slot *old = &from->slots[i];
        struct arc_slot *slot = old->stamp >= oldest ? probe(to, old->caller, old->callee) : NULL;

        if (slot) {
            *slot = *old;
            to->used++;
        }
    }
    SYS(madvise, from, bytes_for(slot_count(from)), MADV_DONTNEED);
}

/* A table that has filled up with arcs of unloaded plugins is swept into its twin, so that
 * reloading does not make it grow. */
static bool replace(struct arc_table **place, int64_t oldest)
{
    struct arc_table *old = *place;
    bool sweep = old && count_current(old, oldest) < old->used / 2;
    size_t slots = !old ? FIRST_SLOTS : slot_count(old) * (sweep ? 1 : 2);
    struct arc_table *table = sweep && old->twin ? old->twin : sys_allocate_table(bytes_for(slots));

    if (!table)
        return false;
    *table = (struct arc_table){.mask = (slots - 1) * ARC_SLOT_SIZE, .twin = sweep ? old : NULL};

    /* A locked page ignores MADV_DONTNEED, so the twin may not be empty. */
    for (size_t i = 0; sweep && i < slots + SPARE_SLOTS; i++)
        table->slots[i] = (struct arc_slot){0};
    if (old)
        move_current(old, table, oldest);
    *place = table;
    return true;
}

struct arc_slot *table_slot(struct arc_table **table, uintptr_t caller, uintptr_t callee,
                            int64_t oldest)
{
    struct arc_slot *slot = *table ? probe(*table, caller, callee) : NULL;

    if (slot && slot->callee)
        return slot;
    if (!slot || (*table)->used >= arcs_allowed(slot_count(*table))) {
        if (replace(table, oldest))
            slot = probe(*table, caller, callee);
    }
    if (slot) {
        *slot = (struct arc_slot){.callee = callee, .caller = caller};
        (*table)->used++;
    }
    return slot;
}
