/* Samples ranges of code: with libc's profil and sprofil, and with the runtime's segments. */
#include <gmonx.h>
#include <sys/mman.h>
#include <sys/profil.h>

#include "testsuite/programs/scenarios.h"

/* Each in a section of its own, whose bounds the linker gives. */
__attribute__((section("first"))) static BURNER(first_work);
__attribute__((section("second"))) static BURNER(second_work);
extern char __start_first[], __stop_first[], __start_second[], __stop_second[];

enum {
    CELLS = 4096,
    FULL_SCALE = 65536,
    BIN_SIZE = 4
};

static double sum_cells(const unsigned short *cells)
{
    double sum = 0;
    for (int i = 0; i < CELLS; i++)
        sum += cells[i];
    return sum;
}

static double sum_seconds(const uint64_t *bins)
{
    double sum = 0;
    for (int i = 0; i < CELLS; i++)
        sum += (double)__atomic_load_n(&bins[i], __ATOMIC_RELAXED) / 1e9;
    return sum;
}

/* libc samples by the tick, which a loaded machine may seldom give this process. */
static void work_until_sampled(void (*work)(double), const unsigned short *cells)
{
    work(0.2);
    for (int tries = 0; sum_cells(cells) < 5; tries++) {
        CHECK(tries < 100);
        work(0.02);
    }
}

SCENARIO(with_profil)
{
    static unsigned short cells[CELLS];
    unsigned short *volatile stop = NULL;
    CHECK(profil(cells, __stop_first - __start_first, (size_t)__start_first, FULL_SCALE) == 0);
    work_until_sampled(first_work, cells);
    CHECK(profil(stop, 0, 0, 0) == 0); // NOLINT(clang-analyzer-core.NonNullParamChecker): stops it
    second_work(0.2);
}

SCENARIO(with_sprofil)
{
    static unsigned short cells[2][CELLS], elsewhere;
    struct prof regions[] = {
        /* Without this, glibc's own handler crashes on a sample below the lowest region. */
        {&elsewhere, sizeof elsewhere, 0, 2},
        {cells[0], __stop_first - __start_first, (size_t)__start_first, FULL_SCALE},
        {cells[1], __stop_second - __start_second, (size_t)__start_second, FULL_SCALE},
    };
    CHECK(sprofil(regions, 3, NULL, PROF_USHORT) == 0);
    work_until_sampled(first_work, cells[0]);
    work_until_sampled(second_work, cells[1]);
    CHECK(sprofil(NULL, 0, NULL, 0) == 0);
}

static int watch(const char *start, const char *stop, uint64_t *bins)
{
    return gmonx_segment_add(start, stop - start, NULL, bins, BIN_SIZE);
}

static COUNTED void *work_in_both(void *unused)
{
    first_work(0.15);
    second_work(0.15);
    return unused;
}

static volatile int finished;

/* Unmaps the bins once their segment is removed, so that a late write is a crash. */
static COUNTED void *add_and_remove(void *unused)
{
    while (!finished) {
        size_t size = CELLS * sizeof(uint64_t);
        void *bins = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        CHECK(watch(__start_second, __stop_second, bins) == 0);
        usleep(50);
        CHECK(gmonx_segment_remove(__start_second) == 0);
        CHECK(mprotect(bins, size, PROT_NONE) == 0);
        usleep(50);
        munmap(bins, size);
    }
    return unused;
}

/* Prints the seconds in the bins of the segment that stayed. */
SCENARIO(while_threads_run)
{
    static uint64_t bins[CELLS];
    CHECK(watch(__start_first, __stop_first, bins) == 0);
    pthread_t changer = start_thread(add_and_remove, NULL);
    run_threads(3, work_in_both, NULL);
    finished = 1;
    join_thread(changer);
    printf("%f\n", sum_seconds(bins));
}

SCENARIO(with_full_bins)
{
    static uint64_t bin = UINT32_MAX;
    size_t size = __stop_first - __start_first;
    CHECK(gmonx_segment_add(__start_first, size, NULL, &bin, size) == 0);
    first_work(0.2);
    CHECK(gmonx_segment_remove(__start_first) == 0);
    first_work(0.1);
    printf("%f\n", (double)(bin - UINT32_MAX) / 1e9);
}

SCENARIO(with_bad_arguments)
{
    static uint64_t bins[CELLS];
    static char code[64];
    errno = EDOM;
    CHECK(gmonx_segment_add(code, 16, NULL, NULL, 0) == EINVAL);
    CHECK(gmonx_segment_add(code, 16, NULL, bins, 0) == EINVAL);
    CHECK(gmonx_segment_add(code, 0, "empty", NULL, 0) == EINVAL);
    CHECK(gmonx_segment_add(code, SIZE_MAX, "wraps", NULL, 0) == EINVAL);
    CHECK(gmonx_segment_remove(code) == ENOENT);
    CHECK(watch(code + 16, code + 32, bins) == 0);
    CHECK(watch(code + 31, code + 48, bins) == EEXIST);
    CHECK(watch(code, code + 64, bins) == EEXIST);
    CHECK(watch(code + 32, code + 48, bins) == 0);
    CHECK(gmonx_segment_remove(code + 17) == ENOENT);
    CHECK(gmonx_segment_remove(code + 16) == 0);
    CHECK(gmonx_segment_remove(code + 16) == ENOENT);
    CHECK(errno == EDOM);
}

/* Refers to nothing outside itself, so a copy of it runs anywhere. */
__attribute__((section("template"), used)) static UNCOUNTED COUNTED void generated(long rounds)
{
    spin(rounds);
}
extern char __start_template[], __stop_template[];

static void run_generated(void *code, double seconds)
{
    FOR_CPU_SECONDS (seconds)
        ((void (*)(long))code)(400000);
}

/* The same memory is one segment, then another, then none. */
SCENARIO(with_generated_code)
{
    size_t size = __stop_template - __start_template;
    char *code =
        mmap(NULL, size, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(code != MAP_FAILED);
    memcpy(code, __start_template, size);
    __builtin___clear_cache(code, code + size);

    char name[] = "jit-1";
    for (int i = 1; i <= 2; i++) {
        CHECK(gmonx_segment_add(code, size, name, NULL, 0) == 0);
        name[4]++;
        run_generated(code, 0.15 * i);
        CHECK(gmonx_segment_remove(code) == 0);
    }
    run_generated(code, 0.1);
}
