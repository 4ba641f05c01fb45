/* Whom a call of an import is credited to, at each end. Call with the lock held. */
#ifndef MCOUNT_IMPORTS_ENDS_H
#define MCOUNT_IMPORTS_ENDS_H

#include "mcount/imports/import.h"

/* In place of a callee's address. */
#define CALLEE_UNKNOWN 0   /* until the loader has bound it */
#define CALLEE_UNCOUNTED 1 /* it is in the caller's image, or something else counts the call */

/* The first byte of the function that the caller named: not one that an IFUNC chose, nor our
 * wrapper. */
uintptr_t callee_of(struct import *import);

/* An address in the function that made the call; 0 if all that is known is its image. That is
 * the call site, unless the function left by a jump. */
uintptr_t caller_of(const struct import *import, uintptr_t return_address);

#endif
