/* The executable: lets a hot rod cool. */
#include <math.h>
#include <stdio.h>

#include "solver.h"

static double hot_middle(double position)
{
    return 300 + 2000 * position * (1 - position);
}

int main(void)
{
    double middle = solve("./heat.so", hot_middle, 20000);
    if (isnan(middle))
        return 1;
    printf("The middle of the rod has cooled from %.0f K to %.0f K.\n", hot_middle(0.5), middle);
}
