/* Spends time in the kernel, in waits and in phases, and prints "NAME FIGURE" for what it measured.
 */
#include <fcntl.h>
#include <gmonx.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include "testsuite/programs/waits/truth.h"

#define POOL 40
#define REGION (32 << 20)

/* Beside the pool, looks are so far apart that a thread's last two sleeps may go unseen. */
#define TURNS 12

BURNER(compute)
BURNER(first_phase)
BURNER(second_phase)
BURNER(third_phase)
BURNER(checksum)
LEAF(request)

HELPER struct rusage usage(void)
{
    struct rusage now;
    CHECK(getrusage(RUSAGE_SELF, &now) == 0);
    return now;
}

HELPER double seconds_of(struct timeval time)
{
    return (double)time.tv_sec + (double)time.tv_usec / 1e6;
}

COUNTED void touch_pages(volatile char *memory)
{
    for (long at = 0; at < REGION; at += 4096)
        memory[at] = 1; /* the faulting line */
}

COUNTED void read_zeros(int zeros, char *buffer)
{
    CHECK(read(zeros, buffer, REGION) > 0); /* the calling line */
}

SCENARIO(kernel)
{
    char *memory = mmap(NULL, REGION, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    int zeros = open("/dev/zero", O_RDONLY);
    double start = wall_seconds(), faulting = 0, reading = 0;

    prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0);
    while (faulting < 0.6) {
        CHECK(madvise(memory, REGION, MADV_DONTNEED) == 0);
        faulting -= thread_seconds();
        touch_pages(memory);
        faulting += thread_seconds();
    }
    while (reading < 0.6) {
        reading -= thread_seconds();
        REPEAT (8)
            read_zeros(zeros, memory);
        reading += thread_seconds();
    }
    compute(0.6);

    struct rusage used = usage();
    printf("faulting %f\nreading %f\nelapsed %f\nuser %f\nkernel %f\nfaults %ld\n", faulting,
           reading, wall_seconds() - start, seconds_of(used.ru_utime), seconds_of(used.ru_stime),
           used.ru_minflt + used.ru_majflt);
}

SCENARIO(sleeps)
{
    MEASURE(nap, 0.5);
}

static pthread_mutex_t table = PTHREAD_MUTEX_INITIALIZER, queue = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t work = PTHREAD_COND_INITIALIZER;
static double locked_out, slept;

COUNTED void take_table(void)
{
    double waited = 0;

    ADD_WAIT(waited, pthread_mutex_lock(&table));
    locked_out += waited;
}

COUNTED void back_off(void)
{
    ADD_WAIT(slept, nap(0.1));
}

COUNTED void *update(void *unused)
{
    double start = wall_seconds();

    name_thread("updater");
    REPEAT (TURNS) {
        take_table();
        checksum(0.002);
        back_off();
        pthread_mutex_unlock(&table);
    }
    printf("life_%d %f\n", gettid(), wall_seconds() - start);
    return unused;
}

COUNTED void *await_work(void *unused)
{
    name_thread("pool");
    pthread_mutex_lock(&queue);
    while (pthread_cond_wait(&work, &queue) == 0)
        continue;
    return unused;
}

HELPER void start_pool(void)
{
    REPEAT (POOL)
        start_thread(await_work, NULL);
}

/* Four threads hold a lock across a sleep, beside a pool that has nothing to do. */
SCENARIO(convoy)
{
    double start = wall_seconds();

    start_pool();

    double started = wall_seconds();
    run_threads(4, update, NULL);
    printf("locked_out %f\nslept %f\npool_least %f\npool_most %f\n", locked_out, slept,
           POOL * (wall_seconds() - started), POOL * (wall_seconds() - start));
}

SCENARIO(hangs)
{
    start_pool();
    take_table();
    run_threads(4, update, NULL);
}

/* For each number that it reads, makes that many calls and answers. */
SCENARIO(serves)
{
    char line[32];

    start_pool();
    while (fgets(line, sizeof line, stdin)) {
        long count = strtol(line, NULL, 10);

        REPEAT (count)
            request();
        compute((double)count / 1e4);
        dprintf(STDOUT_FILENO, "done\n");
    }
}

COUNTED void rest(void)
{
    nap(0.5);
}

static double began;

#define PHASE(call, name)                                                                          \
    do {                                                                                           \
        double cpu = thread_seconds();                                                             \
        call;                                                                                      \
        printf(name "_cpu %f\n" name "_end %f\n", thread_seconds() - cpu, wall_seconds() - began); \
    } while (0)

/* The reset puts the start of the run at an instant that the program knows. */
SCENARIO(phases)
{
    gmonx_reset();
    began = wall_seconds();
    PHASE(first_phase(0.4), "first");
    PHASE(second_phase(0.4), "second");
    PHASE(rest(), "rest");
    PHASE(third_phase(0.4), "third");
}
