/* Runs for a tenth of a CPU second or more, in rounds whose calls are always the same. */
#include "mixer.h"

#include <stdio.h>
#include <time.h>

volatile unsigned sink;

static __attribute__((noinline)) void helper(void)
{
    sink += scramble(sink, 2000);
}

static __attribute__((noinline)) unsigned read_field(const struct state *state)
{
    return scramble(state->seed, 30000 + sink % 2);
}

static __attribute__((noinline)) unsigned with_constant(unsigned value, unsigned rounds)
{
    return scramble(value, rounds);
}

__attribute__((noinline)) void never_called(void)
{
    helper();
    stir(1);
    puts("never");
}

__attribute__((noinline)) void one_round(unsigned round)
{
    struct state state = {round, 3, 0};

    helper();
    sink += read_field(&state);
    sink += with_constant(round, 9000);
    sink += is_even(6) + factorial(4);
    stir(20000);
    sink++;
}

int main(void)
{
    for (unsigned round = 0; clock() < CLOCKS_PER_SEC / 8; round++)
        one_round(round);
    return 0;
}
