/* A queue of indexes that gives the one with the least key first; of equals, the least index. */
#ifndef REPORT_BASE_HEAP_H
#define REPORT_BASE_HEAP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Starts zeroed. Free `items`. */
struct heap {
    uint64_t *items; /* the key above the index */
    size_t count, capacity;
};

void heap_push(struct heap *heap, uint32_t key, uint32_t index);

/* False if the heap is empty. */
bool heap_pop(struct heap *heap, uint32_t *index);

#endif
