/* The arena is a list of extents, each mapped once and for good. A record never straddles two. */
#include "mcount/store/arena.h"

#include "mcount/base/sys.h"
#include "mcount/store/file.h"
#include "mcount/store/identity.h"

#include <string.h>
#include <sys/mman.h>

/* The first extent is generous because a program that drops its privileges cannot get another. */
#define FIRST_EXTENT ((size_t)512 << 10)
#define LARGEST_EXTENT ((size_t)256 << 20)
#define MOST_EXTENTS 1024

struct extent {
    char *base;
    size_t size, used;
    bool in_file;
};

static struct {
    struct gmonfmt_header *header;
    struct gmonfmt_process *process;
    size_t count;
    struct extent extents[MOST_EXTENTS];
} arena;

static void encode(char *place, const struct gmonfmt_body *body)
{
    struct gmonfmt_record record = {body->tag, (uint32_t)gmonfmt_record_length(body)};

    memcpy(place, &record, sizeof record);
    place += sizeof record;
    for (size_t i = 0; i < GMONFMT_BODY_PARTS; place += body->parts[i++].size)
        if (body->parts[i].bytes)
            memcpy(place, body->parts[i].bytes, body->parts[i].size);
}

/* A reader, or a crash, sees a record only once the header's size covers it. */
static void *put(struct extent *extent, const struct gmonfmt_body *body)
{
    char *place = extent->base + extent->used;
    size_t length = gmonfmt_record_length(body);

    encode(place, body);
    extent->used += length;
    if (extent->in_file)
        __atomic_store_n(&arena.header->size, arena.header->size + length, __ATOMIC_RELEASE);
    return place + sizeof(struct gmonfmt_record);
}

static void add_extent(struct extent extent)
{
    arena.extents[arena.count] = extent;
    __atomic_store_n(&arena.count, arena.count + 1, __ATOMIC_RELEASE); /* for a forked child */
}

static void point_at(char *base)
{
    arena.header = (struct gmonfmt_header *)base;
    arena.process =
        (struct gmonfmt_process *)(base + sizeof *arena.header + sizeof(struct gmonfmt_record));
}

struct gmonfmt_process *arena_open(const struct gmonfmt_process *process)
{
    struct gmonfmt_body body = gmonfmt_process_body(process, identity_host(), identity_command());
    size_t used = sizeof *arena.header + gmonfmt_record_length(&body);
    char *memory = sys_allocate(FIRST_EXTENT);

    if (!memory || used > FIRST_EXTENT)
        return NULL;
    point_at(memory);
    *arena.header = gmonfmt_header(GMONFMT_OPEN, CPU_MACHINE, sizeof(void *));
    encode(memory + sizeof *arena.header, &body);
    add_extent((struct extent){memory, FIRST_EXTENT, used, false});
    return arena.process;
}

struct gmonfmt_process *arena_publish(void)
{
    struct extent *first = &arena.extents[0];
    char *memory = first->base;

    arena.header->size = first->used;

    char *mapping = file_create(memory, first->used, arena.process, FIRST_EXTENT);

    if (mapping) {
        memcpy(mapping, memory, first->used); /* claiming the name may have changed the record */
        first->base = mapping;
        first->in_file = true;
        point_at(mapping);
        SYS(munmap, memory, FIRST_EXTENT);
    }
    return arena.process;
}

static bool grow(void)
{
    struct extent *last = &arena.extents[arena.count - 1];
    struct extent next = {.size = smaller(2 * last->size, LARGEST_EXTENT)};

    if (arena.count == MOST_EXTENTS)
        return false;
    next.base = last->in_file ? file_extend(next.size) : NULL;
    next.in_file = next.base;
    if (!next.base)
        next.base = sys_allocate(next.size);
    if (!next.base)
        return false;
    if (!next.in_file)
        arena.process->flags |= GMONFMT_PROCESS_SPILLED;
    else if (last->used < last->size)
        put(last, &(struct gmonfmt_body){
                      GMONFMT_PADDING,
                      {{NULL, last->size - last->used - sizeof(struct gmonfmt_record)}}});
    add_extent(next);
    return true;
}

void *arena_append(const struct gmonfmt_body *body)
{
    size_t length = gmonfmt_record_length(body);

    while (arena.count > 0 && length <= FIRST_EXTENT) {
        struct extent *last = &arena.extents[arena.count - 1];

        if (length <= last->size - last->used)
            return put(last, body);
        if (!grow())
            break;
    }
    return NULL;
}

bool arena_next(struct arena_record *record)
{
    if (!record->body)
        record->offset = sizeof *arena.header;
    while (record->extent < arena.count && record->offset == arena.extents[record->extent].used) {
        record->extent++;
        record->offset = 0;
    }
    if (record->extent == arena.count)
        return false;

    const struct extent *extent = &arena.extents[record->extent];
    struct gmonfmt_record *found = (struct gmonfmt_record *)(extent->base + record->offset);

    record->tag = found->tag;
    record->body = found + 1;
    record->size = found->length - sizeof *found;
    record->in_file = extent->in_file;
    record->offset += found->length;
    return true;
}

/* The addresses stay mapped: if a signal handler forked, the code that it interrupted may be
 * about to increment a counter. */
void arena_forget(void)
{
    for (size_t i = 0; i < arena.count; i++)
        sys_map(arena.extents[i].base, arena.extents[i].size, PROT_READ | PROT_WRITE,
                MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED | MAP_NORESERVE, -1, 0);
    arena.count = 0;
    file_forget();
}
