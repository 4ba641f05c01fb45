/* The recursive half, with a second static function called helper. */
#include "mixer.h"

static __attribute__((noinline)) void helper(void)
{
    sink += scramble(sink, 3000);
}

__attribute__((noinline)) unsigned is_even(unsigned number)
{
    helper();
    return number ? is_odd(number - 1) + sink : 1;
}

__attribute__((noinline)) unsigned is_odd(unsigned number)
{
    sink += scramble(number, 2000);
    return number ? is_even(number - 1) + sink : 0;
}

__attribute__((noinline)) unsigned factorial(unsigned number)
{
    return number ? factorial(number - 1) * number + sink : 1;
}

__attribute__((noinline)) void stir(unsigned rounds)
{
    sink += scramble(sink, rounds);
}
