/* The solver's plugin. Its two call sites make one arc. */
#include "testsuite/programs/solver/solver.h"

COUNTED void evaluate(void)
{
    coefficient();
    coefficient();
}
