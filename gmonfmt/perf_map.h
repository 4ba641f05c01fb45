/* The map in which a JIT compiler names its code, /tmp/perf-PID.map: lines of `START SIZE NAME`,
 * the numbers in hex, with or without 0x. The runtime and the reporter both read it.
 *
 * Fit for a signal handler. */
#ifndef GMONFMT_PERF_MAP_H
#define GMONFMT_PERF_MAP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/stat.h>

#define PERF_MAP_PREFIX "/tmp/perf-"
#define PERF_MAP_SUFFIX ".map"
#define PERF_MAP_OPEN_FLAGS (O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC | O_NOCTTY)
#define PERF_MAP_MOST_BYTES ((int64_t)1 << 30)
#define PERF_MAP_LINE 4096 /* the rest of a longer one is dropped */

/* Anyone can write in /tmp, and process IDs recur. Gives NULL if this can be the map of a process
 * of that user which started then, and otherwise why not. */
const char *perf_map_objection(const struct stat *file, uid_t user, uint64_t started_ns);

/* Starts zeroed but for the first four fields. */
struct perf_map_scanner {
    /* Sorted. Only lines that cover one of these are passed on. */
    const uint64_t *addresses;
    size_t address_count;
    void (*visit)(void *context, uint64_t start, uint64_t size, const char *name);
    void *context;

    size_t bad_lines;
    size_t length;
    char line[PERF_MAP_LINE];
};

/* Takes the file piece by piece, and then an empty piece. */
void perf_map_scan(struct perf_map_scanner *scanner, const char *bytes, size_t size);

/* The index of the first of these sorted addresses that is not below `address`. */
size_t perf_map_first_from(const uint64_t *addresses, size_t count, uint64_t address);

#endif
