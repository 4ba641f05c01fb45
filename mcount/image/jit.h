/* Code that belongs to no image: its addresses, and the names that a JIT compiler gives them.
 * Call with the lock held and the recording open. */
#ifndef MCOUNT_IMAGE_JIT_H
#define MCOUNT_IMAGE_JIT_H

#include "gmonfmt/writer.h"
#include "mcount/base/backoff.h"
#include "mcount/base/map.h"
#include "mcount/image/mapping.h"

/* A JIT compiler can make new code for ever. Addresses past this many are recorded as 0. */
#define MOST_JIT_ADDRESSES ((size_t)1 << 18)

struct jit {
    uint32_t image;
    struct map seen;
    uint64_t *addresses; /* as many as `seen` has */
    size_t capacity;
    struct backoff growth;
};

/* Its image is 0 if memory ran out. */
struct location jit_place(uintptr_t address);

/* Writes, as symbols, the lines of this process's perf map that cover a recorded address. */
void jit_write_names(struct gmonfmt_writer *writer);

#endif
