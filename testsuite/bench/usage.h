/* What a command used, as the benchmark's scripts read it. */
#ifndef TESTSUITE_BENCH_USAGE_H
#define TESTSUITE_BENCH_USAGE_H

#include <err.h>
#include <stdio.h>
#include <sys/resource.h>
#include <time.h>

static inline double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec + time.tv_nsec / 1e9;
}

static inline double seconds(struct timeval time)
{
    return time.tv_sec + time.tv_usec / 1e6;
}

/* CPU seconds and elapsed seconds, as means over `times` runs, and peak resident megabytes. */
static inline void write_usage(const char *path, const struct rusage *usage, double elapsed,
                               int times)
{
    FILE *file = fopen(path, "w");
    double cpu = seconds(usage->ru_utime) + seconds(usage->ru_stime);

    if (file)
        fprintf(file, "%.9f %.9f %.3f\n", cpu / times, elapsed / times, usage->ru_maxrss / 1024.0);
    if (!file || fclose(file) != 0)
        err(1, "%s", path);
}

#endif
