/* Usage: churn threads|reloads COUNT. Starts short threads, or reloads a plugin, COUNT times. */
#include <pthread.h>
#include <string.h>

#include "testsuite/bench/programs/job.h"

static void *short_thread(void *unused)
{
    return unused;
}

static void run_thread(void)
{
    pthread_t thread;
    if (pthread_create(&thread, NULL, short_thread, NULL) != 0)
        errx(1, "cannot start a thread");
    pthread_join(thread, NULL);
}

static void reload(void)
{
    void *plugin = job_open_plugin();
    ((void (*)(void))dlsym(plugin, "plugin_entry"))();
    dlclose(plugin);
}

int main(int argc, char **argv)
{
    if (argc != 3)
        errx(2, "usage: churn threads|reloads COUNT");
    int threads = strcmp(argv[1], "threads") == 0;
    long count = atol(argv[2]);
    for (long i = 0; i < count; i++)
        threads ? run_thread() : reload();
    job_finish(threads ? "short_thread" : "plugin_entry", count);
}
