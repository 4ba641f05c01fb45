/* Segments are kept in an array sorted by address; their names are stored once each, for good. */
#include "mcount/image/segments.h"

#include "mcount/base/map.h"
#include "mcount/base/sys.h"
#include "mcount/image/catalog.h"

#include <limits.h>
#include <string.h>

#define FIRST_CAPACITY 64
#define NAME_POOL ((size_t)64 << 10)

struct segment {
    struct range range;
    const char *name;
    uint32_t image; /* 0 until it is first needed */
    uint64_t *bins;
    size_t bin_size;
};

static struct {
    struct segment *segments;
    size_t count, capacity;
    bool changing; /* seen by a child forked in the middle of a change */
    struct map names;
    char *pool;
    size_t pool_room;
} table;

/* The index of the first segment that ends after the address. */
static size_t first_after(uintptr_t address)
{
    size_t low = 0, high = table.count;

    while (low < high) {
        size_t middle = (low + high) / 2;

        if (table.segments[middle].range.end <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static struct segment *segment_at(uintptr_t address)
{
    size_t i = first_after(address);

    return i < table.count && table.segments[i].range.start <= address ? &table.segments[i] : NULL;
}

static const char *keep_name(const char *name)
{
    size_t size = strlen(name) + 1;
    uint64_t *kept = map_at(&table.names, (struct map_key){size, hash_bytes(0, name, size), 0});

    if (!kept || *kept)
        return kept ? (const char *)*kept : NULL;
    if (size > table.pool_room) {
        table.pool = sys_allocate(NAME_POOL);
        table.pool_room = table.pool ? NAME_POOL : 0;
    }
    if (!table.pool)
        return NULL;
    table.pool_room -= size;
    *kept = (uintptr_t)memcpy(table.pool + table.pool_room, name, size);
    return (const char *)*kept;
}

static bool make_room(void)
{
    if (table.count < table.capacity)
        return true;

    size_t capacity = table.capacity ? 2 * table.capacity : FIRST_CAPACITY;
    struct segment *segments = sys_allocate(capacity * sizeof *segments);

    if (!segments)
        return false;
    if (table.segments) {
        memcpy(segments, table.segments, table.count * sizeof *segments);
        SYS(munmap, table.segments, table.capacity * sizeof *segments);
    }
    table.segments = segments;
    table.capacity = capacity;
    return true;
}

static void mark_changing(bool changing)
{
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
    table.changing = changing;
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
}

static int insert(size_t place, struct segment segment)
{
    if ((segment.name && !(segment.name = keep_name(segment.name))) || !make_room())
        return ENOMEM;
    memmove(&table.segments[place + 1], &table.segments[place],
            (table.count++ - place) * sizeof segment);
    table.segments[place] = segment;
    return 0;
}

int segments_add(uintptr_t start, size_t size, const char *name, uint64_t *bins, size_t bin_size)
{
    size_t place = first_after(start);

    if (start + size <= start || (!name && !bins) || (name && !*name) || (bins && !bin_size))
        return EINVAL;
    if (name && strlen(name) >= PATH_MAX)
        return ENAMETOOLONG;
    if (place < table.count && table.segments[place].range.start < start + size)
        return EEXIST;
    mark_changing(true);

    int error = insert(place, (struct segment){{start, start + size}, name, 0, bins, bin_size});

    mark_changing(false);
    return error;
}

int segments_remove(uintptr_t start)
{
    struct segment *segment = segment_at(start);

    if (!segment || segment->range.start != start)
        return ENOENT;
    mark_changing(true);
    memmove(segment, segment + 1,
            (size_t)(table.segments + --table.count - segment) * sizeof *segment);
    mark_changing(false);
    return 0;
}

bool segments_locate(uintptr_t address, struct location *location)
{
    struct segment *segment = segment_at(address);

    if (!segment || !segment->name)
        return false;
    if (!segment->image)
        segment->image = catalog_image(GMONFMT_IMAGE_SEGMENT, segment->name, NULL);
    *location = (struct location){address - segment->range.start, segment->image};
    return true;
}

void segments_credit(uintptr_t address, uint64_t ns)
{
    const struct segment *segment = segment_at(address);

    if (segment && segment->bins)
        __atomic_fetch_add(&segment->bins[(address - segment->range.start) / segment->bin_size], ns,
                           __ATOMIC_RELAXED);
}

void segments_renumber(void)
{
    if (table.changing)
        memset(&table, 0, sizeof table);
    for (size_t i = 0; i < table.count; i++)
        table.segments[i].image = 0;
}
