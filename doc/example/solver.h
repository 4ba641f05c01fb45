/* A small solver for equations on a line, as a library that loads each equation as a plugin. */
#ifndef SOLVER_H
#define SOLVER_H

enum {
    CELLS = 1000
};

/* Starts from `initial`, which is asked for each position from 0 to 1, and takes `steps` steps of
 * the equation in the plugin. Gives the value in the middle, or NaN after printing an error. */
double solve(const char *plugin_path, double (*initial)(double position), int steps);

/* For plugins: the second derivative at a cell. */
double curvature(const double *values, int cell);

/* What a plugin defines: how fast the value in a cell changes. */
double rate(const double *values, int cell);

#endif
