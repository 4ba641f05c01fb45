/* Where the state of the process lives. */
#include "mcount/state.h"

#include <string.h>

struct process_state state;

void state_begin_child(void)
{
    memset(&state, 0, offsetof(struct process_state, kept));
}
