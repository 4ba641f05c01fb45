// Throws through instrumented frames, and calls from the destructors that C++ runs last.
#include <stdexcept>

#include "testsuite/programs/harm/job.h"

extern "C" {
LEAF(unwound);
LEAF(thread_ended);
LEAF(program_ended);
}

template <void (*action)()> struct AtEnd {
    ~AtEnd()
    {
        action();
    }
};

static AtEnd<program_ended> global;
static thread_local AtEnd<thread_ended> per_thread;

static COUNTED void throw_from(int depth)
{
    AtEnd<unwound> local;
    if (depth == 0)
        throw std::runtime_error("thrown");
    if (depth > 0)
        throw_from(depth - 1);
}

static COUNTED void *thrower(void *unused)
{
    __asm__ volatile("" : : "r"(&per_thread));
    REPEAT (2500) {
        try {
            throw_from(4);
        } catch (const std::runtime_error &) {
        }
    }
    return unused;
}

SCENARIO(throws)
{
    run_threads(4, thrower, nullptr);
    job();
}
