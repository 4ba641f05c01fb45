/* A thread's lookup table from (call site, callee) to a counter in the arena. The hit path in
 * arch/<cpu>/mcount.S reads it, and no profile reader ever sees it.
 *
 * A signal handler may enter the miss path while its thread is half-way through a probe. So a
 * slot's key never changes; a table that is replaced stays mapped, and reads as zeros; and a probe
 * checks the stamp last. */
#ifndef MCOUNT_COUNT_TABLE_H
#define MCOUNT_COUNT_TABLE_H

#define ARC_TABLE_MASK 0
#define ARC_TABLE_SLOTS 32
#define ARC_SLOT_CALLEE 0
#define ARC_SLOT_CALLER 8
#define ARC_SLOT_COUNTER 16
#define ARC_SLOT_STAMP 24
#define ARC_SLOT_SIZE 32
#define ARC_SITE_SHIFT 3 /* a slot for every four bytes of code */

#ifndef __ASSEMBLER__

#include <stddef.h>
#include <stdint.h>

struct arc_slot {
    uintptr_t callee; /* 0 in a free slot */
    uintptr_t caller;
    uint64_t *counter;
    int64_t stamp; /* see generation.h */
};

/* The first probe is at byte offset (caller << ARC_SITE_SHIFT) & mask, so that calls which stand
 * together in the code share cache lines and pages here. That is no use to a site with many
 * callees, so probing goes on from (caller * callee) & mask up to the first free slot. There are
 * spare slots past the mask, so it never wraps. */
struct arc_table {
    uint64_t mask;
    size_t used;
    struct arc_table *twin; /* of the same size, to be swept into */
    _Alignas(ARC_SLOT_SIZE) struct arc_slot slots[];
};

_Static_assert(offsetof(struct arc_table, mask) == ARC_TABLE_MASK &&
                   offsetof(struct arc_table, slots) == ARC_TABLE_SLOTS &&
                   offsetof(struct arc_slot, callee) == ARC_SLOT_CALLEE &&
                   offsetof(struct arc_slot, caller) == ARC_SLOT_CALLER &&
                   offsetof(struct arc_slot, counter) == ARC_SLOT_COUNTER &&
                   offsetof(struct arc_slot, stamp) == ARC_SLOT_STAMP &&
                   sizeof(struct arc_slot) == ARC_SLOT_SIZE,
               "the hit path's offsets are stale");

/* Reads as a table in which every probe misses. */
extern const struct arc_slot no_arcs[2] __attribute__((visibility("hidden")));

/* The slot with this key. If there was none, its counter is NULL and its stamp 0, and `*table`,
 * which starts as NULL, may have been replaced by one without the arcs stamped before `oldest`.
 * NULL if memory ran out. For the table's own thread, inside a guard. */
struct arc_slot *table_slot(struct arc_table **table, uintptr_t caller, uintptr_t callee,
                            int64_t oldest);

#endif
#endif
