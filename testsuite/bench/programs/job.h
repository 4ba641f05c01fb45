/* What the benchmark's programs have in common.
 *
 * Each takes the size of its job as its first argument, 100 being a full run, and prints the name
 * of one of its functions and how often it called it, to check profilers' counts against. */
#ifndef TESTSUITE_BENCH_PROGRAMS_JOB_H
#define TESTSUITE_BENCH_PROGRAMS_JOB_H

#include <dlfcn.h>
#include <err.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

static inline long job_size(int argc, char **argv)
{
    return argc > 1 ? atol(argv[1]) : 100;
}

static inline void job_finish(const char *function, long calls)
{
    printf("%s %ld\n", function, calls);
}

static inline void *job_open_plugin(void)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s.plugin.so", program_invocation_name);
    void *plugin = dlopen(path, RTLD_NOW);
    if (!plugin)
        errx(1, "%s", dlerror());
    return plugin;
}

/* The plugin's entry point, which a program built as one executable holds itself. */
static inline void *job_plugin_entry(void)
{
    void *entry = dlsym(RTLD_DEFAULT, "plugin_entry");
    return entry ? entry : dlsym(job_open_plugin(), "plugin_entry");
}

#endif
