/* x86-64: what must be arranged before the first call is counted. */
#include "mcount/arch/port.h"

#include <cpuid.h>

/* Read by mcount.S. */
bool cpu_has_xsave;

void cpu_start(const struct loaded_elf *executable)
{
    unsigned eax, ebx, ecx, edx;

    (void)executable;
    __cpuid(1, eax, ebx, ecx, edx);
    cpu_has_xsave = ecx & bit_OSXSAVE;
}
