/* Opens so many OpenMP regions that do nothing. */
#include <stdlib.h>

int main(int argc, char **argv)
{
    for (long left = argc > 1 ? strtol(argv[1], NULL, 10) : 0; left > 0; left--) {
#pragma omp parallel
        __asm__ volatile("");
    }
}
