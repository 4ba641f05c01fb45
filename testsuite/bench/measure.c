/* Usage: measure FILE TIMES COMMAND...
 *
 * Runs the command TIMES times, and writes to FILE its mean CPU seconds, its mean elapsed seconds
 * and its peak resident megabytes. time(1) counts in hundredths of a second, which is too coarse.
 */
#include "usage.h"

#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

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
    write_usage(argv[1], &usage, elapsed, times);
}
