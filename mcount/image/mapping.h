/* Where an image lies in this process. What is recorded is never this, but (image, link-time
 * address): the next image may take the same place. */
#ifndef MCOUNT_IMAGE_MAPPING_H
#define MCOUNT_IMAGE_MAPPING_H

#include <stdbool.h>
#include <stdint.h>

struct range {
    uintptr_t start, end;
};

static inline bool range_holds(struct range range, uintptr_t address)
{
    return address - range.start < range.end - range.start;
}

/* A row of .eh_frame_hdr's sorted table; both are offsets from frame_tables.base. */
struct frame_index_row {
    int32_t function, entry;
};

struct frame_tables {
    struct range frames; /* readable memory that holds .eh_frame; empty if there is none */
    uintptr_t base;
    const struct frame_index_row *index; /* NULL if `frames` is exactly an unindexed .eh_frame */
    uint32_t rows;
};

struct mapping {
    struct range range;
    uintptr_t bias; /* process address minus link-time address */
    uint32_t image; /* its number in the profile; 0 if it could not be recorded */
    bool permanent; /* never unloaded */
    struct frame_tables tables;
};

struct location {
    uint64_t address;
    uint32_t image;
};

/* From runtime.ld. */
extern const char runtime_code_start[] __attribute__((visibility("hidden")));
extern const char runtime_code_end[] __attribute__((visibility("hidden")));

static inline bool in_runtime(uintptr_t address)
{
    return range_holds((struct range){(uintptr_t)runtime_code_start, (uintptr_t)runtime_code_end},
                       address);
}

#endif
