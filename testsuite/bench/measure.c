/* Usage: measure FILE TIMES COMMAND...
 *
 * Runs the command TIMES times, and writes to FILE its mean CPU seconds, its mean elapsed seconds
 * and its peak resident megabytes. time(1) counts in hundredths of a second, which is too coarse.
 */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec + time.tv_nsec / 1e9;
}

static double seconds(struct timeval time)
{
    return time.tv_sec + time.tv_usec / 1e6;
}

static void run(char **command)
{
    pid_t child = fork();
    if (child == 0) {
        execvp(command[0], command);
        err(127, "%s", command[0]);
    }
    int status;
    if (child < 0 || waitpid(child, &status, 0) < 0)
        err(1, "%s", command[0]);
    if (status != 0)
        errx(1, "%s failed, with wait status %#x", command[0], status);
}

int main(int argc, char **argv)
{
    if (argc < 4)
        errx(2, "usage: measure FILE TIMES COMMAND...");
    int times = atoi(argv[2]);
    double start = now();
    for (int i = 0; i < times; i++)
        run(argv + 3);
    double elapsed = now() - start;

    struct rusage usage;
    getrusage(RUSAGE_CHILDREN, &usage);
    FILE *file = fopen(argv[1], "w");
    if (!file)
        err(1, "%s", argv[1]);
    fprintf(file, "%.9f %.9f %.3f\n", (seconds(usage.ru_utime) + seconds(usage.ru_stime)) / times,
            elapsed / times, usage.ru_maxrss / 1024.0);
    return fclose(file) != 0;
}
