/* Reads numbers of either byte order from a range of bytes, and never beyond it.
 *
 * A read that does not fit gives zero or "" and sets `overrun`, so a record is decoded first and
 * checked once. */
#ifndef GMONFMT_CURSOR_H
#define GMONFMT_CURSOR_H

#include <endian.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

struct cursor {
    const unsigned char *bytes;
    size_t offset, end;
    bool big_endian;
    bool overrun;
};

static inline size_t cursor_left(const struct cursor *cursor)
{
    return cursor->end - cursor->offset;
}

/* NULL on an overrun. */
static inline const unsigned char *cursor_bytes(struct cursor *cursor, uint64_t size)
{
    if (size > cursor_left(cursor)) {
        cursor->overrun = true;
        return NULL;
    }
    cursor->offset += size;
    return cursor->bytes + cursor->offset - size;
}

/* An unsigned number of 1 to 8 bytes. */
static inline uint64_t cursor_number(struct cursor *cursor, size_t size)
{
    const unsigned char *bytes = cursor_bytes(cursor, size);
    uint64_t value = 0;

    if (!bytes)
        return 0;
    memcpy(&value, bytes, size);
    return cursor->big_endian ? be64toh(value) >> (64 - 8 * size) : le64toh(value);
}

#define CURSOR_READ(cursor, field) ((field) = cursor_number(cursor, sizeof(field)))

static inline const char *cursor_string(struct cursor *cursor)
{
    const char *text = (const char *)cursor->bytes + cursor->offset;

    return cursor_bytes(cursor, strnlen(text, cursor_left(cursor)) + 1) ? text : "";
}

#endif
