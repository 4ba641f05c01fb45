/* The plugin: heat spreads along a rod, and radiates from it. */
#include <math.h>

#include "solver.h"

/* Newton's method finds the temperature at which the surface radiates all that reaches it. */
double radiation(double core)
{
    double surface = core, correction;
    do {
        double emission = 1e-9 * surface * surface * surface;
        correction = (surface + emission * surface - core) / (1 + 4 * emission);
        surface -= correction;
    } while (fabs(correction) > 1e-6);
    return 1e-4 * (core - surface);
}

double rate(const double *values, int cell)
{
    return curvature(values, cell) - radiation(values[cell]);
}
