/* Finds each function of one run in another, whatever a rebuild or a move did to its address. */
#ifndef REPORT_DIFF_MATCH_H
#define REPORT_DIFF_MATCH_H

#include "report/model/model.h"

enum side {
    OLD,
    NEW,
    SIDES,
};

/* A function's index on each side; NO_INDEX on the side that lacks it. */
struct match {
    uint32_t function[SIDES];
};

/* Every function that either model shows, but for overhead, is in exactly one match. The caller
 * frees the array. */
struct match *match_functions(const struct model *const models[SIDES], size_t *count);

#endif
