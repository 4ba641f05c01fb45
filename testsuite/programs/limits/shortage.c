/* Takes every arc of many_arcs.h after making something scarce. */
#include <fcntl.h>
#include <sys/resource.h>

#include "testsuite/programs/limits/many_arcs.h"
#include "testsuite/programs/scenarios.h"

static BURNER(work);

static COUNTED void *job(void *unused)
{
    errno = EDOM;
    take_every_arc();
    work(0.02);
    CHECK(errno == EDOM);
    return unused;
}

static rlim_t set_limit(int resource, rlim_t value)
{
    struct rlimit limit;
    CHECK(getrlimit(resource, &limit) == 0);
    rlim_t previous = limit.rlim_cur;
    limit.rlim_cur = value;
    CHECK(setrlimit(resource, &limit) == 0);
    return previous;
}

static void fill_disk(void)
{
    static const char block[4096];
    int file = open("filler", O_WRONLY | O_CREAT, 0600);
    while (write(file, block, sizeof block) > 0)
        ;
    CHECK(errno == ENOSPC);
    close(file);
}

SCENARIO(nothing_scarce)
{
    job(NULL);
}

SCENARIO(disk_fills)
{
    fill_disk();
    job(NULL);
}

SCENARIO(disk_fills_for_a_while)
{
    fill_disk();
    job(NULL);
    CHECK(unlink("filler") == 0);
}

SCENARIO(size_limit_for_a_while)
{
    rlim_t previous = set_limit(RLIMIT_FSIZE, 1024);
    job(NULL);
    set_limit(RLIMIT_FSIZE, previous);
}

SCENARIO(no_descriptors_for_a_while)
{
    rlim_t previous = set_limit(RLIMIT_NOFILE, 0);
    run_threads(1, job, NULL);
    set_limit(RLIMIT_NOFILE, previous);
}

SCENARIO(no_timers)
{
    set_limit(RLIMIT_SIGPENDING, 0);
    run_threads(1, job, NULL);
}

/* The stack cannot grow either once the address space is capped. */
static COUNTED void grow_stack(void)
{
    char room[256 * 1024];
    explicit_bzero(room, sizeof room);
}

SCENARIO(no_memory)
{
    grow_stack();
    set_limit(RLIMIT_AS, 0);
    job(NULL);
}

SCENARIO(no_memory_for_a_while)
{
    grow_stack();
    rlim_t previous = set_limit(RLIMIT_AS, 0);
    job(NULL);
    set_limit(RLIMIT_AS, previous);
}
