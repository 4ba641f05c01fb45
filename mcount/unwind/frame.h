/* The registers of one frame, and safe access to the memory that they point at.
 * Fit for a signal handler. */
#ifndef MCOUNT_UNWIND_FRAME_H
#define MCOUNT_UNWIND_FRAME_H

#include "mcount/base/sys.h"
#include "mcount/image/mapping.h"
#include "mcount/unwind/cursor.h"

struct frame {
    uintptr_t pc;
    bool interrupted; /* pc is the next instruction to run, not a return address */
    uintptr_t registers[CPU_REGISTERS]; /* by DWARF number */
    uintptr_t readable_page;            /* the last one found to be so */
};

/* Stacks may be anywhere, as coroutines' are, so the kernel is asked about each new page. */
static inline bool frame_load(struct frame *frame, uintptr_t address, uintptr_t *word)
{
    uintptr_t page = address & -(uintptr_t)SMALLEST_PAGE;

    if (address % sizeof *word || !page || (page != frame->readable_page && !sys_readable(page, 1)))
        return false;
    frame->readable_page = page;
    *word = *(const uintptr_t *)address;
    return true;
}

/* Evaluates the DWARF expression in the length-prefixed block at `block`, with `first` on the
 * stack. */
bool frame_evaluate(struct frame *frame, struct cursor block, uintptr_t first, uintptr_t *result);

#endif
