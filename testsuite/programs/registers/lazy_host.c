/* lazy_host WORD...: opens each plugin lazily and closes it; the word "pause" stops profiling. */
#include "testsuite/programs/workload.h"

#ifndef MODE
#define MODE 0
#endif

void moncontrol(int on);

UNCOUNTED int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        if (strcmp(argv[i], "pause") == 0)
            moncontrol(0);
        else
            CHECK(dlclose(open_plugin(argv[i], RTLD_LAZY | MODE)) == 0);
    }
    return 0;
}
