/* An IFUNC resolver, which a static program runs before it has thread-local storage. */
#include "testsuite/programs/workload.h"

static LEAF(leaf);

__attribute__((target_clones("avx2", "default"))) void cloned(void)
{
    leaf();
}

int main(void)
{
    REPEAT (1000)
        cloned();
    return 0;
}
