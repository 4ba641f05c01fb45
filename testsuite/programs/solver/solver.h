/* A solver in three parts that call one another in both directions: an executable, a library
 * and an equation plugin. */
#ifndef TESTSUITE_SOLVER_H
#define TESTSUITE_SOLVER_H

#include "testsuite/programs/workload.h"

void solve(void (*equation)(void), void (*progress)(void));
void coefficient(void);
void evaluate(void);

#endif
