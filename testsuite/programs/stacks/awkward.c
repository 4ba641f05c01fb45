/* Stacks that are hard to walk, each with 0.2 s of work on top. */
#include <sys/mman.h>
#include <ucontext.h>

#include "testsuite/programs/scenarios.h"

static BURNER(work);

static COUNTED void descend(long depth)
{
    if (depth > 1)
        descend(depth - 1);
    else
        work(0.2);
}

SCENARIO(deep)
{
    descend(atol(arguments[0]));
}

static ucontext_t scheduler, coroutine;

static COUNTED void coroutine_body(void)
{
    work(0.01);
}

/* Each stack lies between pages that cannot be read, and is unmapped after use. */
SCENARIO(coroutines)
{
    size_t guard = 64 * 1024, size = 64 * 1024;
    REPEAT (20) {
        char *memory = mmap(NULL, size + 2 * guard, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        CHECK(mprotect(memory + guard, size, PROT_READ | PROT_WRITE) == 0);
        memset(memory + guard, 0x5a, size);
        getcontext(&coroutine);
        coroutine.uc_stack = (stack_t){.ss_sp = memory + guard, .ss_size = size};
        coroutine.uc_link = &scheduler;
        makecontext(&coroutine, coroutine_body, 0);
        swapcontext(&scheduler, &coroutine);
        munmap(memory, size + 2 * guard);
    }
}

/* NAME: calls work through that function of wrong_tables.S. */
SCENARIO(through)
{
    void (*function)(void (*)(double), double) = find_symbol(RTLD_DEFAULT, arguments[0]);
    function(work, 0.2);
}
