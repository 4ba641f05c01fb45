/* Runs the plugin that regions.c is built as, with the arguments that follow its name. */
#include "testsuite/programs/workload.h"

int main(int argc, char **argv)
{
    CHECK(argc > 1);
    return FIND(open_plugin(argv[1], RTLD_LAZY), main)(argc - 1, argv + 1);
}
