/* A thread's lookup table from (call site, callee) to a counter in the arena. The hit path in
 * arch/<cpu>/mcount.S reads it, and no profile reader ever sees it.
 *
 * A signal handler may enter the miss path while its thread is half-way through a probe. So a
 * slot's key and counter never change; a table that is replaced stays mapped, and reads as zeros;
 * and a probe checks something after it has loaded the counter.
 *
 * Any thread may expire a passing arc (see passing.h), by setting a bit in its
 * callee that no probe will match. A probe that is past that check counts a call which began
 * before, in a plugin that is therefore still there. */
#ifndef MCOUNT_COUNT_TABLE_H
#define MCOUNT_COUNT_TABLE_H

#define ARC_TABLE_MASK 0
#define ARC_TABLE_SLOTS 32
#define ARC_SLOT_CALLEE 0
#define ARC_SLOT_CALLER 8
#define ARC_SLOT_COUNTER 16
#define ARC_SLOT_SIZE 32
#define ARC_HASH_SHIFT 3 /* a slot for every four bytes of code */
#define ARC_HASH_SCALE (1 << ARC_HASH_SHIFT)
#define ARC_REHASH_SHIFT 12 /* a product's low bits are poorly mixed */

#ifndef __ASSEMBLER__

#include "mcount/base/backoff.h"

#include <stddef.h>

struct arc_slot {
    uintptr_t callee; /* 0 in a free slot */
    uintptr_t caller;
    uint64_t *counter;
    uintptr_t padding;
};

/* The first probe is at byte offset (caller & mask) * ARC_HASH_SCALE, so that calls which stand
 * together in the code share cache lines and pages here. That is no use to a site with many
 * callees, so probing goes on from the hash (caller * callee) >> ARC_REHASH_SHIFT up to the first
 * free slot. There are spare slots past the mask, so it never wraps. */
struct arc_table {
    uint32_t mask;
    size_t used, expired;
    struct arc_table *twin; /* of the same size, to be swept into */
    _Alignas(ARC_SLOT_SIZE) struct arc_slot slots[];
};

_Static_assert(offsetof(struct arc_table, mask) == ARC_TABLE_MASK &&
                   offsetof(struct arc_table, slots) == ARC_TABLE_SLOTS &&
                   offsetof(struct arc_slot, callee) == ARC_SLOT_CALLEE &&
                   offsetof(struct arc_slot, caller) == ARC_SLOT_CALLER &&
                   offsetof(struct arc_slot, counter) == ARC_SLOT_COUNTER &&
                   sizeof(struct arc_slot) == ARC_SLOT_SIZE,
               "the hit path's offsets are stale");

/* Reads as a table in which every probe misses. */
extern const struct arc_slot no_arcs[2] __attribute__((visibility("hidden")));

/* One thread's table, through its replacements. Zeroed to begin with. */
struct arc_cache {
    struct arc_table *table;
    struct backoff growth;
};

/* The rest are for use with the lock held; the first two by the cache's own thread, in a guard. */

/* The slot with this arc's key, or else the free one that it should take; NULL if memory ran out.
 * Given a counter too, it passes over slots that have another: a plugin's predecessors'. */
struct arc_slot *table_slot(struct arc_cache *cache, struct arc_slot arc);

/* Whether a slot counts its arc: it is neither free nor expired. */
bool table_is_current(const struct arc_slot *slot);

/* Makes what table_slot gave count this arc, if it does not yet. */
void table_fill(struct arc_cache *cache, struct arc_slot *slot, struct arc_slot arc);

/* For when either address may have come to mean something else. */
void table_expire(struct arc_cache *cache, uintptr_t caller, uintptr_t callee);

#endif
#endif
