/* Calls one function that libc chooses at load time, and takes the address of another. */
#include <stdlib.h>
#include <string.h>

void (*volatile release)(void *);

int main(int argc, char **argv)
{
    release = free;
    free(malloc(argc));
    return (int)strlen(argv[0]);
}
