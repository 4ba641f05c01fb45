/* The registers of one frame, and safe access to the memory that they point at.
 * Fit for a signal handler. */
#ifndef MCOUNT_UNWIND_FRAME_H
#define MCOUNT_UNWIND_FRAME_H

#include "mcount/base/sys.h"

#include <ucontext.h>

/* What a register holds when its value is not known: it is no address, and not the null that
 * ends a stack. */
#define UNKNOWN_VALUE ((uintptr_t)1)

/* Makes a page of the process's memory available, and returns where it can be read until the next
 * call; NULL if it cannot be. */
typedef const void *page_reader(uintptr_t page);

struct frame {
    uintptr_t pc;
    bool interrupted;                   /* pc is the next instruction, not a return address */
    uintptr_t registers[CPU_REGISTERS]; /* by DWARF number */
    uintptr_t chained_sp;               /* where the last step by a frame pointer led */
    page_reader *read_page;
    uintptr_t page; /* the last one read */
    const char *page_bytes;
};

/* Reads pages where they are, which is safe for a thread's own stack: nothing unmaps it meanwhile.
 * Stacks may be anywhere, as coroutines' are, so the kernel is asked about each. */
page_reader frame_own_page;

void frame_begin(struct frame *frame, page_reader *read_page);

/* After a copy of the frame has read pages, the last one of its own may be gone. */
void frame_begin_reading(struct frame *frame);

void frame_enter_context(struct frame *frame, const ucontext_t *context);

/* The same for a context that a signal left at this address. */
bool frame_enter_saved_context(struct frame *frame, uintptr_t context);

/* Where the byte at `address` can be read, with the rest of its page; NULL if nowhere. */
static inline const char *frame_bytes(struct frame *frame, uintptr_t address)
{
    uintptr_t page = address & -(uintptr_t)SMALLEST_PAGE;

    if (page != frame->page) {
        frame->page = page;
        frame->page_bytes = page ? frame->read_page(page) : NULL;
    }
    return frame->page_bytes ? frame->page_bytes + (address - page) : NULL;
}

static inline bool frame_load(struct frame *frame, uintptr_t address, uintptr_t *word)
{
    const char *bytes = address % sizeof *word ? NULL : frame_bytes(frame, address);

    if (bytes)
        *word = *(const uintptr_t *)bytes;
    return bytes;
}

bool frame_read(struct frame *frame, uintptr_t address, uint8_t *bytes, size_t size);

#endif
