/* The plugin: heat spreads along a rod, and radiates from it. */
#include <math.h>

#include "solver.h"

double radiation(double temperature)
{
    return 1e-13 * pow(temperature, 4);
}

double rate(const double *values, int cell)
{
    return curvature(values, cell) - radiation(values[cell]);
}
