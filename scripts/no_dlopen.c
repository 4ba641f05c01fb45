/* Takes the place of dlopen in a static gprofx, through ld's --wrap. A static program that loads a
 * library loads the system's libc with it, and crashes unless that is the one it was built with. */
#include <stddef.h>

void *refuse_library(const char *name, int flags) __asm__("__wrap_dlopen");
const char *explain_refusal(void) __asm__("__wrap_dlerror");

void *refuse_library(const char *name, int flags)
{
    (void)name;
    (void)flags;
    return NULL;
}

const char *explain_refusal(void)
{
    return "this gprofx is linked statically, and cannot load libraries";
}
