/* Preloaded, this gives the main of BARE_PROGRAM the same environment whatever started it, once
 * the libraries' constructors have seen the real one. */
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef int starter(void *main, int count, char **arguments, void *init, void *fini, void *exit,
                    void *stack);

int __libc_start_main(void *main, int count, char **arguments, void *init, void *fini, void *exit,
                      void *stack)
{
    static char *bare[] = {"PYTHONHASHSEED=1", NULL};
    starter *start = dlsym(RTLD_NEXT, "__libc_start_main");
    const char *program = getenv("BARE_PROGRAM");

    if (program && strcmp(program, arguments[0]) == 0)
        environ = bare;
    return start(main, count, arguments, init, fini, exit, stack);
}
