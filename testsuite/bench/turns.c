/* Usage: turns FOLDER SECONDS COMMAND... [:: FOLDER SECONDS COMMAND...]...
 *
 * Runs the commands in short turns, one at a time, by stopping and continuing them. A shared
 * machine's speed changes from second to second, so only runs that cover the same seconds can be
 * compared closely. SECONDS is about how long a command takes, and sets the length of its turns, so
 * that all end together.
 *
 * Each runs in its FOLDER, and leaves there output.txt, errors.txt and usage.txt. The last holds
 * what `measure` writes, with the sum of the turns as the elapsed time. */
#include "usage.h"

#include <math.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

/* The shortest command's. Filling the caches again takes well under a hundredth of it. */
#define TURN_SECONDS 0.02

struct runner {
    const char *folder;
    char **command;
    double expected, elapsed;
    pid_t pid; /* of its process group too; 0 once it has ended */
};

/* Leaves it stopped, just before its exec. */
static void start(struct runner *runner, const sigset_t *mask)
{
    runner->pid = fork();
    if (runner->pid == 0) {
        if (setpgid(0, 0) || prctl(PR_SET_PDEATHSIG, SIGKILL) || chdir(runner->folder) ||
            !freopen("output.txt", "w", stdout) || !freopen("errors.txt", "w", stderr))
            err(127, "%s", runner->folder);
        sigprocmask(SIG_SETMASK, mask, NULL);
        raise(SIGSTOP);
        execvp(runner->command[0], runner->command);
        err(127, "%s", runner->command[0]);
    }
    if (runner->pid < 0 || waitpid(runner->pid, NULL, WUNTRACED) < 0)
        err(1, "%s", runner->command[0]);
}

static void finish(struct runner *runner, int status, const struct rusage *usage)
{
    char *path;

    if (status != 0)
        errx(1, "%s failed, with wait status %#x", runner->folder, status);
    if (asprintf(&path, "%s/usage.txt", runner->folder) < 0)
        err(1, "%s", runner->folder);
    write_usage(path, usage, runner->elapsed, 1);
    free(path);
    runner->pid = 0;
}

static void give_turn(struct runner *runner, double length, const sigset_t *endings)
{
    double began = now();
    struct timespec limit = {(time_t)length, (long)(fmod(length, 1) * 1e9)};
    struct rusage usage;
    int status;

    kill(-runner->pid, SIGCONT);
    sigtimedwait(endings, NULL, &limit);
    kill(-runner->pid, SIGSTOP);
    if (wait4(runner->pid, &status, WUNTRACED, &usage) < 0)
        err(1, "%s", runner->folder);
    runner->elapsed += now() - began;
    if (!WIFSTOPPED(status))
        finish(runner, status, &usage);
}

static size_t read_runners(char **words, struct runner *runners)
{
    size_t count = 0;

    while (*words) {
        if (!words[1] || !words[2] || atof(words[1]) <= 0)
            errx(2, "usage: turns FOLDER SECONDS COMMAND... [:: FOLDER SECONDS COMMAND...]...");
        runners[count++] = (struct runner){words[0], words + 2, atof(words[1]), 0, 0};
        words += 3;
        while (*words && strcmp(*words, "::") != 0)
            words++;
        if (*words)
            *words++ = NULL;
    }
    return count;
}

int main(int argc, char **argv)
{
    struct runner runners[argc];
    size_t count = read_runners(argv + 1, runners);
    double shortest = INFINITY;
    sigset_t endings, mask;

    sigemptyset(&endings);
    sigaddset(&endings, SIGCHLD);
    sigprocmask(SIG_BLOCK, &endings, &mask);
    sigaction(SIGCHLD, &(struct sigaction){.sa_flags = SA_NOCLDSTOP}, NULL);
    for (size_t i = 0; i < count; i++) {
        start(&runners[i], &mask);
        shortest = fmin(shortest, runners[i].expected);
    }
    for (bool running = true; running;) {
        running = false;
        for (struct runner *runner = runners; runner < runners + count; runner++) {
            if (runner->pid)
                give_turn(runner, TURN_SECONDS * runner->expected / shortest, &endings);
            running |= runner->pid != 0;
        }
    }
}
