/* The solver's library. */
#include "testsuite/programs/solver/solver.h"

LEAF(coefficient);

static COUNTED void step(void (*equation)(void))
{
    equation();
}

COUNTED void solve(void (*equation)(void), void (*progress)(void))
{
    REPEAT (5000) {
        REPEAT (10)
            step(equation);
        progress();
    }
}
