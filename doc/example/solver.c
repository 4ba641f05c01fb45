/* The library: opens an equation's plugin, steps it through time, and closes it. */
#include "solver.h"

#include <dlfcn.h>
#include <math.h>
#include <stdio.h>

typedef double rate_function(const double *values, int cell);

double curvature(const double *values, int cell)
{
    return values[cell - 1] - 2 * values[cell] + values[cell + 1];
}

void advance(double *values, rate_function *equation)
{
    double rates[CELLS];
    for (int cell = 1; cell < CELLS - 1; cell++)
        rates[cell] = equation(values, cell);
    for (int cell = 1; cell < CELLS - 1; cell++)
        values[cell] += 0.25 * rates[cell];
}

double solve(const char *plugin_path, double (*initial)(double position), int steps)
{
    void *plugin = dlopen(plugin_path, RTLD_NOW);
    rate_function *equation = plugin ? (rate_function *)dlsym(plugin, "rate") : NULL;
    if (!equation) {
        fprintf(stderr, "%s\n", dlerror());
        return NAN;
    }
    double values[CELLS];
    for (int cell = 0; cell < CELLS; cell++)
        values[cell] = initial(cell / (CELLS - 1.0));
    for (int step = 0; step < steps; step++)
        advance(values, equation);
    dlclose(plugin);
    return values[CELLS / 2];
}
