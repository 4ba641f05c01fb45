/* libgmonx: optional control of the profiler from inside the program. See gmonx(3).
 *
 * Every function may be called from any thread or signal handler. Those that return int give 0,
 * or an errno value; none changes errno. */
#ifndef GMONX_H
#define GMONX_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Stop and restart counting and sampling, in all threads. They do not nest. */
void gmonx_pause(void);
void gmonx_resume(void);

/* Discards the calls and time recorded so far. */
void gmonx_reset(void);

/* Writes what has been recorded so far to `path`, as a finished profile, and carries on. */
int gmonx_snapshot(const char *path);

/* Watches the `size` bytes of code at `start`. Segments may not overlap (EEXIST).
 *
 * With a `name`, which is copied, the segment is an image of that name in the report.
 * With `bins`, a sample at address A adds its CPU time, in nanoseconds, to
 * bins[(A - start) / bin_size]; there must be room for size / bin_size bins, rounded up.
 * Either may be NULL, but not both (EINVAL). */
int gmonx_segment_add(const void *start, size_t size, const char *name, uint64_t *bins,
                      size_t bin_size);

/* Removes the segment added at `start` (else ENOENT). Its bins are not written afterwards. */
int gmonx_segment_remove(const void *start);

#ifdef __cplusplus
}
#endif

#endif
