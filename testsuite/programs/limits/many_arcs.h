/* 256 functions that each call all 256: far more arcs than any first allocation holds. */
#ifndef TESTSUITE_MANY_ARCS_H
#define TESTSUITE_MANY_ARCS_H

#include "testsuite/programs/workload.h"

#define TIMES_4(apply, name) apply(name##0) apply(name##1) apply(name##2) apply(name##3)
#define TIMES_16(apply, name)                                                                      \
    TIMES_4(apply, name##0) TIMES_4(apply, name##1) TIMES_4(apply, name##2) TIMES_4(apply, name##3)
#define TIMES_64(apply, name)                                                                      \
    TIMES_16(apply, name##0)                                                                       \
    TIMES_16(apply, name##1) TIMES_16(apply, name##2) TIMES_16(apply, name##3)
#define EACH_NODE(apply)                                                                           \
    TIMES_64(apply, node_0) TIMES_64(apply, node_1) TIMES_64(apply, node_2) TIMES_64(apply, node_3)

enum {
    NODES = 256
};

typedef void node_function(int callee);
static node_function *const nodes[NODES];

#define DEFINE_NODE(name)                                                                          \
    static COUNTED void name(int callee)                                                           \
    {                                                                                              \
        if (callee >= 0)                                                                           \
            nodes[callee](-1);                                                                     \
    }
#define LIST_NODE(name) name,

EACH_NODE(DEFINE_NODE)
static node_function *const nodes[NODES] = {EACH_NODE(LIST_NODE)};

/* Calls each node 512 times: 131,072 calls in all. */
HELPER void take_every_arc(void)
{
    for (int caller = 0; caller < NODES; caller++)
        for (int callee = 0; callee < NODES; callee++)
            nodes[caller](callee);
}

#endif
