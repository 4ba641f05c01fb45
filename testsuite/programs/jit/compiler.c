/* Stands in for a JIT compiler, always at the same addresses. Each argument is a step:
 *   SLOT=NAME   puts code in a slot, names it in the perf map unless NAME is empty, and runs it
 *   print:TEXT  adds the text to the map
 *   many        runs code at 300,000 addresses, each of which calls `counted` once
 *   kill
 * It leaves its process ID in ./pids, and prints each slot's name and CPU time. */
#include "testsuite/programs/workload.h"

#include <signal.h>
#include <sys/mman.h>

#define BASE ((char *)0x200000000)
#define SLOT_SIZE 256
#define SECONDS 0.15
#define CALLERS 300000

/* loop: dec %rdi; jnz loop; ret */
static const char loop[] = "\x48\xff\xcf\x75\xfb\xc3";

/* push %rbp; mov %rsp,%rbp; call *%rdi; pop %rbp; ret */
static const char caller[] = "\x55\x48\x89\xe5\xff\xd7\x5d\xc3";

LEAF(counted)

static void add_to_map(const char *text)
{
    char path[64];

    snprintf(path, sizeof path, "/tmp/perf-%d.map", getpid());
    FILE *map = fopen(path, "a");
    CHECK(map && fputs(text, map) >= 0 && fclose(map) == 0);
}

static void run_slot(char *code, const char *name)
{
    char line[256];
    double start = thread_seconds();

    memcpy(code, loop, sizeof loop);
    snprintf(line, sizeof line, "%lx %x %s\n", (unsigned long)code, SLOT_SIZE, name);
    if (*name)
        add_to_map(line);
    while (thread_seconds() - start < SECONDS)
        ((void (*)(long))code)(30000000);
    dprintf(STDOUT_FILENO, "%f %s\n", thread_seconds() - start, name);
}

static void run_many(void)
{
    char line[64];

    for (size_t i = 0; i < CALLERS; i++)
        memcpy(BASE + i * sizeof caller, caller, sizeof caller);
    for (size_t i = 0; i < CALLERS; i++)
        ((void (*)(void (*)(void)))(BASE + i * sizeof caller))(counted);
    snprintf(line, sizeof line, "%p %zx callers\n", (void *)BASE, CALLERS * sizeof caller);
    add_to_map(line);
}

int main(int argc, char **argv)
{
    FILE *pids = fopen("pids", "a");

    CHECK(pids && fprintf(pids, "%d\n", getpid()) > 0 && fclose(pids) == 0);
    CHECK(mmap(BASE, CALLERS * sizeof caller, PROT_READ | PROT_WRITE | PROT_EXEC,
               MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) == BASE);
    for (int i = 1; i < argc; i++) {
        if (strcmp(argv[i], "kill") == 0)
            raise(SIGKILL);
        else if (strcmp(argv[i], "many") == 0)
            run_many();
        else if (strncmp(argv[i], "print:", strlen("print:")) == 0)
            add_to_map(argv[i] + strlen("print:"));
        else
            run_slot(BASE + (argv[i][0] - '0') * SLOT_SIZE, argv[i] + 2);
    }
    return 0;
}
