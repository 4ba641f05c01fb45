/* Everything recorded lives here, as gmonfmt records that never move: in the mapped file for as
 * long as that can grow, then in memory. The file is a readable profile at every instant.
 *
 * Root can overwrite the file at any time, so nothing read from it is trusted as a length or an
 * address. Call with the lock held. */
#ifndef MCOUNT_STORE_ARENA_H
#define MCOUNT_STORE_ARENA_H

#include "gmonfmt/writer.h"
#include "mcount/base/map.h"

#include <stdbool.h>

#define MOST_EXTENTS 128

struct extent {
    char *base;
    size_t size, used;
    bool in_file;
};

struct arena {
    struct gmonfmt_header *header;
    struct gmonfmt_process *process;
    bool damaged;
    uint64_t file_size; /* what the header says, unless another program has written there */
    size_t count;
    struct extent extents[MOST_EXTENTS];
};

/* Starts the arena with a copy of the process's record, and returns that; NULL without memory. */
struct gmonfmt_process *arena_open(const struct gmonfmt_process *process);

/* Creates the file, and moves the first few records there if it can be mapped. Returns the process
 * record's new place. */
struct gmonfmt_process *arena_publish(void);

/* Copies in a record, with zeros for parts whose bytes are NULL, and returns its body. NULL if
 * there is no memory. */
void *arena_append(const struct gmonfmt_body *body);

struct arena_record {
    enum gmonfmt_tag tag;
    void *body;
    size_t size;
    bool in_file;
    size_t extent, offset; /* of the next record */
};

/* Steps a zeroed `record` through the arena; false after the last, or at one that is damaged. */
bool arena_next(struct arena_record *record);

/* The two halves of a record of arcs. */
struct arc_block {
    uint64_t *counts;
    struct gmonfmt_arc *arcs;
    size_t count;
};

static inline struct arc_block arc_block_at(void *body, size_t size)
{
    size_t count = size / GMONFMT_ARC_BYTES;

    return (struct arc_block){body, (struct gmonfmt_arc *)((uint64_t *)body + count), count};
}

static inline struct map_key arc_key(const struct gmonfmt_arc *arc)
{
    return (struct map_key){(uint64_t)arc->caller_image << 32 | arc->callee_image,
                            arc->caller_address, arc->callee_address};
}

/* Whether the file still starts as we wrote it. Needs no lock. */
bool arena_is_intact(void);

/* For a fault at `address`, in any context. If that is in the file, which has been truncated, puts
 * empty memory in the file's place, so that the code that faulted can go on. */
bool arena_rescue(uintptr_t address);

/* In a forked child, or when the file is no longer ours: lets go of the file, and of the lock on
 * it. */
void arena_abandon(void);

#endif
