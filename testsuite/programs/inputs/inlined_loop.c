/* Spends a tenth of a second in an inlined function, and seldom reads its clock. */
#include <time.h>

static inline __attribute__((always_inline)) void spin(void)
{
    for (volatile int i = 0; i < 20000000; i++)
        continue;
}

int main(void)
{
    while (clock() < CLOCKS_PER_SEC / 10)
        spin();
    return 0;
}
