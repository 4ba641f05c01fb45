/* Scans /proc/self/maps a line at a time. */
#include "mcount/image/maps.h"

#include "mcount/base/sys.h"
#include "mcount/base/text.h"

#include <string.h>

struct scan {
    uintptr_t address;
    uint64_t inode; /* of the last mapping at offset 0, which is at `file_start` */
    uintptr_t file_start;
};

/* The kernel writes a newline in a path as \012, and marks a file that has been removed. */
static const char *plain_path(const char *listed)
{
    static const char newline[] = "\\012", removed[] = " (deleted)";
    static struct text path;

    text_set(&path, "");
    for (const char *mark; (mark = strstr(listed, newline)); listed = mark + strlen(newline)) {
        text_add_bytes(&path, listed, (size_t)(mark - listed));
        text_add(&path, "\n");
    }
    text_add(&path, listed);
    if (path.length > strlen(removed) &&
        strcmp(path.bytes + path.length - strlen(removed), removed) == 0)
        text_shorten(&path, path.length - strlen(removed));
    return path.bytes;
}

/* A line is "start-end permissions offset device inode path". */
static bool take_line(struct scan *scan, const char *line, struct maps_entry *entry)
{
    entry->range.start = parse_digits(&line, 16);
    line += *line == '-';
    entry->range.end = parse_digits(&line, 16);
    line = skip_fields(line, 2);

    uint64_t offset = parse_digits(&line, 16);

    line = skip_fields(line, 2);

    uint64_t inode = parse_digits(&line, 10);

    /* lld's small images map their first page once for each segment; only the first of those
     * mappings is the image's start. */
    if (inode && offset == 0 && inode != scan->inode) {
        scan->inode = inode;
        scan->file_start = entry->range.start;
    }
    if (!range_holds(entry->range, scan->address))
        return false;
    entry->file_start = inode && inode == scan->inode ? scan->file_start : 0;
    entry->path = plain_path(skip_fields(line, 1));
    return true;
}

bool maps_find(uintptr_t address, struct maps_entry *entry)
{
    static char chunk[SMALLEST_PAGE];
    static struct text line;
    struct scan scan = {.address = address};
    int fd = sys_open("/proc/self/maps", O_RDONLY);
    bool found = false;

    if (fd < 0)
        return false;
    text_set(&line, "");
    for (long size; !found && (size = SYS(read, fd, chunk, sizeof chunk)) > 0;) {
        const char *next = chunk, *end = chunk + size;

        for (const char *stop; !found && (stop = memchr(next, '\n', (size_t)(end - next)));) {
            text_add_bytes(&line, next, (size_t)(stop - next));
            found = take_line(&scan, line.bytes, entry);
            text_set(&line, "");
            next = stop + 1;
        }
        text_add_bytes(&line, next, (size_t)(end - next));
    }
    SYS(close, fd);
    return found;
}
