/* Judges a map's file, and splits its bytes into lines without keeping more than one. */
#include "gmonfmt/perf_map.h"

#include <string.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define BLANKS " \t"

/* Files take their times from a coarse clock. */
#define CLOCK_SLACK_SECONDS 1

const char *perf_map_objection(const struct stat *file, uid_t user, uint64_t started_ns)
{
    if (!S_ISREG(file->st_mode))
        return "it is no regular file";
    if (file->st_uid != user && file->st_uid != 0)
        return "it belongs to another user";
    if (file->st_mode & S_IWOTH)
        return "anyone may write to it";
    if (file->st_mtim.tv_sec < (int64_t)(started_ns / 1000000000) - CLOCK_SLACK_SECONDS)
        return "it is older than the process";
    return file->st_size > PERF_MAP_MOST_BYTES ? "it is larger than 1 GiB" : NULL;
}

size_t perf_map_first_from(const uint64_t *addresses, size_t count, uint64_t address)
{
    size_t low = 0;

    while (low < count) {
        size_t middle = low + (count - low) / 2;

        if (addresses[middle] < address)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

/* Moves past the number and the blanks that must follow it. */
static bool read_hex(const char **cursor, uint64_t *number)
{
    const char *digit = *cursor + (strncmp(*cursor, "0x", 2) == 0 ? 2 : 0);
    size_t length = strspn(digit, "0123456789abcdefABCDEF");
    size_t blanks = strspn(digit + length, BLANKS);

    *cursor = digit + length + blanks;
    *number = 0;
    for (size_t i = 0; i < length; i++)
        *number = *number << 4 | (unsigned)((digit[i] & 0xf) + (digit[i] > '9' ? 9 : 0));
    return length > 0 && length <= 2 * sizeof *number && blanks > 0;
}

static void end_line(struct perf_map_scanner *scanner)
{
    const char *cursor = scanner->line;
    uint64_t start, size;

    scanner->line[scanner->length] = '\0';
    scanner->length = 0;
    if (strncmp(cursor, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0)
        cursor += strlen(BYTE_ORDER_MARK);
    cursor += strspn(cursor, BLANKS);
    if (!*cursor)
        return;
    if (!read_hex(&cursor, &start) || !read_hex(&cursor, &size) || !*cursor ||
        size > UINT64_MAX - start) {
        scanner->bad_lines++;
        return;
    }

    size_t first = perf_map_first_from(scanner->addresses, scanner->address_count, start);

    if (first < scanner->address_count && scanner->addresses[first] - start < size)
        scanner->visit(scanner->context, start, size, cursor);
}

void perf_map_scan(struct perf_map_scanner *scanner, const char *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        if (bytes[i] == '\n' || bytes[i] == '\r')
            end_line(scanner);
        else if (scanner->length < sizeof scanner->line - 1)
            scanner->line[scanner->length++] = bytes[i];
    if (size == 0)
        end_line(scanner);
}
