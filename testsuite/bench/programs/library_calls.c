/* library_calls COUNT: calls a function of libc's that does next to nothing, from eight places. */
#include <pthread.h>
#include <stdlib.h>

/* Declared anew, so that the compiler does not know that one call would do. */
pthread_t own_thread(void) __asm__("pthread_self");

#define TWICE(call) call, call

int main(int argc, char **argv)
{
    for (long left = argc > 1 ? atol(argv[1]) : 0; left > 0; left -= 8)
        TWICE((TWICE((TWICE(own_thread())))));
    return 0;
}
