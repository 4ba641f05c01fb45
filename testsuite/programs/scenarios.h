/* A main for programs that hold several scenarios: `program NAME ARGUMENT...` runs one. */
#ifndef TESTSUITE_SCENARIOS_H
#define TESTSUITE_SCENARIOS_H

#include "testsuite/programs/workload.h"

struct scenario {
    const char *name;
    void (*run)(char **arguments);
};

#define SCENARIO(name)                                                                             \
    static COUNTED void name(char **arguments);                                                    \
    __attribute__((used, section("scenarios"))) static struct scenario name##_row = {#name, name}; \
    static void name(__attribute__((unused)) char **arguments)

extern struct scenario __start_scenarios[], __stop_scenarios[];

int main(int argc, char **argv) // NOLINT(misc-definitions-in-headers): included once a program
{
    CHECK(argc > 1);
    for (struct scenario *scenario = __start_scenarios; scenario < __stop_scenarios; scenario++) {
        if (strcmp(scenario->name, argv[1]) == 0) {
            scenario->run(argv + 2);
            return 0;
        }
    }
    fprintf(stderr, "no scenario is named %s\n", argv[1]);
    return 2;
}

#endif
