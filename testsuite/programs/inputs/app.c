/* Calls `step` and the library's `area` ten times, then does as each argument says. */
#include <dlfcn.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

int area(int side);
void burn(long milliseconds);
int gmonx_snapshot(const char *path) __attribute__((weak));

static int step(int i)
{
    return area(i);
}

static void work(void)
{
    for (int i = 0; i < 10; i++)
        step(i);
}

static void work_in_child(void)
{
    if (fork() == 0) {
        work();
        exit(0);
    }
    wait(NULL);
}

/* Says "ready", then waits for its input to close. */
static void hold(void)
{
    puts("ready");
    fflush(stdout);
    while (getchar() != EOF)
        continue;
}

static void call_plugin(const char *path)
{
    int (*plugin_area)(int) = (int (*)(int))dlsym(dlopen(path, RTLD_NOW), "area");

    plugin_area(1);
}

int main(int argc, char **argv)
{
    work();
    for (int i = 1; i < argc; i++) {
        if (strcmp(argv[i], "work") == 0)
            work();
        else if (strcmp(argv[i], "burn") == 0)
            burn(100);
        else if (strcmp(argv[i], "fork") == 0)
            work_in_child();
        else if (strcmp(argv[i], "hold") == 0)
            hold();
        else if (strcmp(argv[i], "kill") == 0)
            raise(SIGKILL);
        else if (strcmp(argv[i], "snapshot") == 0)
            gmonx_snapshot("snapshot");
        else
            call_plugin(argv[i]);
    }
    return 0;
}
