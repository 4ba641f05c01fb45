/* Binary search in an array whose items each begin with a 64-bit address, in rising order. */
#ifndef REPORT_BASE_ADDRESS_SEARCH_H
#define REPORT_BASE_ADDRESS_SEARCH_H

#include <stddef.h>
#include <stdint.h>

static inline uint64_t address_of_item(const void *items, size_t size, size_t index)
{
    return *(const uint64_t *)((const char *)items + index * size);
}

/* For qsort and bsearch. */
static inline int address_compare(const void *left, const void *right)
{
    uint64_t first = address_of_item(left, 0, 0), second = address_of_item(right, 0, 0);

    return (first > second) - (first < second);
}

/* The last item that is not above `address`; else the first. It has no branch to mispredict, so
 * that searches overlap in the CPU. */
static inline size_t address_index(const void *items, size_t size, size_t count, uint64_t address)
{
    size_t low = 0;

    for (; count > 1; count -= count / 2) {
        size_t middle = low + count / 2;

        low = address_of_item(items, size, middle) <= address ? middle : low;
    }
    return low;
}

/* The same item, or NULL if there is none. */
static inline const void *address_find(const void *items, size_t size, size_t count,
                                       uint64_t address)
{
    if (count == 0 || address_of_item(items, size, 0) > address)
        return NULL;
    return (const char *)items + size * address_index(items, size, count, address);
}

#endif
