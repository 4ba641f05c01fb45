/* Allocates on four threads: with an instrumented malloc of its own if OWN_MALLOC is defined. */
#include "testsuite/programs/harm/job.h"

#ifdef OWN_MALLOC
static _Alignas(16) char heap[64 << 20];
static size_t used;

/* Error-checking, so that a runtime that allocates from inside malloc fails and does not hang. */
static pthread_mutex_t lock = PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP;

static COUNTED void *carve(size_t size)
{
    void *block = heap + used;
    used += (size + 15) & ~(size_t)15;
    CHECK(used < sizeof heap / 2);
    return block;
}

COUNTED void *malloc(size_t size)
{
    CHECK(pthread_mutex_lock(&lock) == 0);
    void *block = carve(size);
    pthread_mutex_unlock(&lock);
    return block;
}

void *calloc(size_t count, size_t size)
{
    void *volatile block = malloc(count * size);
    return block;
}

void *realloc(void *block, size_t size)
{
    return block ? memmove(malloc(size), block, size) : malloc(size);
}

void free(void *block)
{
    (void)block;
}
#endif

static COUNTED void *allocate(void *unused)
{
    REPEAT (50000) {
        void *volatile block = malloc(1 + repeated % 64);
        free(block);
    }
    return unused;
}

SCENARIO(allocates)
{
    run_threads(4, allocate, NULL);
    job();
}
