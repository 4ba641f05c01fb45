/* A parallel region, whose body the compiler makes a function of its own. */
#include "../views/burn.h"

__attribute__((noinline)) void relax(void)
{
#pragma omp parallel num_threads(2)
    burn(0.1);
    (void)thread_seconds();
}

int main(void)
{
    relax();
    return 0;
}
