/* Finds the frame pointer of a blocked thread, of whose registers the kernel tells only the stack
 * pointer and the pc. */
#ifndef MCOUNT_UNWIND_SEARCH_H
#define MCOUNT_UNWIND_SEARCH_H

#include "mcount/unwind/sites.h"

/* If the way out of the frame's site needs the frame pointer and it is not known, looks for it. */
void search_frame_pointer(struct sites *sites, struct frame *frame);

#endif
