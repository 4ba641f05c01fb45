/* A library or plugin for hot_calls.c. */
#include "testsuite/programs/sites/site.h"

static LEAF(own_leaf);
LEAF(library_leaf);
CALLER(calls_own_leaf, own_leaf())
CALLER(calls_host_leaf, host_leaf())

void (*const own_leaf_address)(void) = own_leaf;
