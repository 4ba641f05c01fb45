/* The samples on the tree of stacks. Call with the lock held and the recording open. */
#ifndef MCOUNT_SAMPLE_SAMPLES_H
#define MCOUNT_SAMPLE_SAMPLES_H

#include <stdbool.h>
#include <stdint.h>

/* False if memory ran out. */
bool samples_add(uint32_t thread, uint32_t node, uint64_t ns, uint64_t hits);

#endif
