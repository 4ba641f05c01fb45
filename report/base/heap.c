/* A binary heap: no item is less than its parent. */
#include "report/base/heap.h"

#include "report/base/array.h"

void heap_push(struct heap *heap, uint32_t key, uint32_t index)
{
    uint64_t item = (uint64_t)key << 32 | index;
    size_t hole = heap->count;

    *ARRAY_PUSH(heap->items, heap->count, heap->capacity) = item;
    for (; hole > 0 && item < heap->items[(hole - 1) / 2]; hole = (hole - 1) / 2)
        heap->items[hole] = heap->items[(hole - 1) / 2];
    heap->items[hole] = item;
}

bool heap_pop(struct heap *heap, uint32_t *index)
{
    if (heap->count == 0)
        return false;
    *index = (uint32_t)heap->items[0];

    uint64_t last = heap->items[--heap->count];
    size_t hole = 0;

    for (size_t child; (child = 2 * hole + 1) < heap->count; hole = child) {
        child += child + 1 < heap->count && heap->items[child + 1] < heap->items[child];
        if (last <= heap->items[child])
            break;
        heap->items[hole] = heap->items[child];
    }
    heap->items[hole] = last;
    return true;
}
