/* Four OpenMP threads, each with 1,000 calls and a tenth of a second. */
#include "testsuite/programs/workload.h"

static LEAF(leaf);
static BURNER(thread_work);

int main(void)
{
#pragma omp parallel num_threads(4)
    {
        REPEAT (1000)
            leaf();
        thread_work(0.1);
    }
    return 0;
}
