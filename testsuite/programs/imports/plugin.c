/* A plugin that calls `plain`, wherever the loader finds it, from its first moment to its last. */
#include "testsuite/programs/imports/service.h"
#include "testsuite/programs/workload.h"

void never_defined(void);

COUNTED void plugin_run(long calls)
{
    REPEAT (calls)
        CHECK(plain(1) == 2);
#ifdef LACKS_A_FUNCTION
    if (calls < 0)
        never_defined();
#endif
}

__attribute__((constructor)) static COUNTED void arrive(void)
{
    CHECK(chosen(1) == 2);
}

__attribute__((destructor)) static COUNTED void depart(void)
{
    CHECK(versioned(1) == 3);
}
