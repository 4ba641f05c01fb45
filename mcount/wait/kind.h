/* The kind of a wait, from the system call that it is in. */
#ifndef MCOUNT_WAIT_KIND_H
#define MCOUNT_WAIT_KIND_H

#include "gmonfmt/format.h"
#include "mcount/wait/task.h"

enum gmonfmt_measure kind_of_wait(const struct whereabouts *blocked);

#endif
