/* Preloaded, this grows the main stack in advance. valgrind ends a program, rather than grow its
 * stack, when a signal whose handler has SA_ONSTACK arrives near the stack's edge. */
#include <string.h>

__attribute__((constructor)) static void grow_stack(void)
{
    char room[1 << 19];
    explicit_bzero(room, sizeof room);
}
