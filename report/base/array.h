/* Growing arrays on libiberty's allocators, which end the program when memory runs out. */
#ifndef REPORT_BASE_ARRAY_H
#define REPORT_BASE_ARRAY_H

#include <stdlib.h>
#include <string.h>

#define HAVE_DECL_BASENAME 1 /* else libiberty.h redeclares it */
#include <libiberty.h>

/* Makes room for one more element after `count`, and zeroes it. */
static inline void *array_make_room(void *items, size_t count, size_t *capacity, size_t size)
{
    if (count == *capacity) {
        *capacity = count ? 2 * count : 8;
        items = xrealloc(items, *capacity * size);
    }
    memset((char *)items + count * size, 0, size);
    return items;
}

/* Appends a zeroed element and gives its address, which holds until the next push. */
#define ARRAY_PUSH(items, count, capacity)                                                         \
    ((items) = array_make_room(items, count, &(capacity), sizeof *(items)), &(items)[(count)++])

/* A loop that visits a large array in no order would mostly wait for memory, so it prefetches what
 * it will need this many steps later. */
#define LOOK_AHEAD 8

/* For qsort: negative, zero or positive. */
#define COMPARE(left, right) (((left) > (right)) - ((left) < (right)))

#endif
