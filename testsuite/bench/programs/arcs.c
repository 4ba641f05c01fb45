/* Each of 1,024 functions calls each of 128 others, over and over: 131,072 arcs, all in use.
 *
 * Usage: arcs [SIZE [first]]. The word has it print first how many microseconds longer an arc's
 * first call takes than its second. */
#include <time.h>

#include "testsuite/bench/programs/job.h"

enum {
    CALLERS = 1024,
    ARCS = CALLERS * (128 + 1),
    ROUNDS_PER_SIZE = 3
};

/* glibc makes room for three arcs in each hundred bytes of code, and gives up when they run out. */
__asm__(".pushsection .text\n.skip 5000000\n.popsection");

/* These apply a macro to octal numbers. A macro cannot expand within itself, hence two sets. */
/* clang-format off */
#define LEAVES_8(m, n) m(n##0) m(n##1) m(n##2) m(n##3) m(n##4) m(n##5) m(n##6) m(n##7)
#define LEAVES_64(m, n) LEAVES_8(m, n##0) LEAVES_8(m, n##1) LEAVES_8(m, n##2) LEAVES_8(m, n##3) \
                        LEAVES_8(m, n##4) LEAVES_8(m, n##5) LEAVES_8(m, n##6) LEAVES_8(m, n##7)
#define EACH_LEAF(m) LEAVES_64(m, 00) LEAVES_64(m, 01)

#define CALLERS_4(m, n) m(n##0) m(n##1) m(n##2) m(n##3)
#define CALLERS_16(m, n) CALLERS_4(m, n##0) CALLERS_4(m, n##1) CALLERS_4(m, n##2) CALLERS_4(m, n##3)
#define CALLERS_64(m, n) CALLERS_16(m, n##0) CALLERS_16(m, n##1) CALLERS_16(m, n##2) CALLERS_16(m, n##3)
#define CALLERS_256(m, n) CALLERS_64(m, n##0) CALLERS_64(m, n##1) CALLERS_64(m, n##2) CALLERS_64(m, n##3)
#define EACH_CALLER(m) CALLERS_256(m, 00) CALLERS_256(m, 01) CALLERS_256(m, 02) CALLERS_256(m, 03)
/* clang-format on */

static volatile unsigned state;

#define DEFINE_LEAF(n)                                                                             \
    __attribute__((noinline)) void leaf_##n(void)                                                  \
    {                                                                                              \
        state = state * 31 + (n);                                                                  \
    }
#define CALL_LEAF(n) leaf_##n();
#define DEFINE_CALLER(n)                                                                           \
    __attribute__((noinline)) void caller_##n(void)                                                \
    {                                                                                              \
        EACH_LEAF(CALL_LEAF)                                                                       \
        state = (n);                                                                               \
    }
#define CALL_CALLER(n) caller_##n();

EACH_LEAF(DEFINE_LEAF)
EACH_CALLER(DEFINE_CALLER)

/* Takes every arc once, and returns the CPU time of that, in microseconds. */
__attribute__((noinline)) static double take_all(void)
{
    struct timespec start, end;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &start);
    EACH_CALLER(CALL_CALLER)
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &end);
    return (double)(end.tv_sec - start.tv_sec) * 1e6 + (double)(end.tv_nsec - start.tv_nsec) / 1e3;
}

int main(int argc, char **argv)
{
    long rounds = job_size(argc, argv) * ROUNDS_PER_SIZE;
    double first = 0;
    for (long i = 0; i < rounds; i++) {
        double time = take_all();
        if (i == 0)
            first = time;
        else if (i == 1 && argc > 2)
            printf("%.4f\n", (first - time) / ARCS);
    }
    job_finish("leaf_0000", rounds * CALLERS);
}
