/* x86-64: recognises the instructions that call a hook. */
#include "mcount/arch/port.h"

#include "mcount/base/sys.h"
#include "mcount/image/mapping.h"

#include <string.h>

/* Where the 32-bit displacement that ends at `end` leads. */
static uintptr_t displaced(uintptr_t end)
{
    int32_t displacement;

    memcpy(&displacement, (const char *)end - sizeof displacement, sizeof displacement);
    return end + (uintptr_t)(intptr_t)displacement;
}

static bool holds_hook(uintptr_t slot)
{
    return sys_readable(slot, sizeof slot) && in_runtime(*(const uintptr_t *)slot);
}

/* A PLT stub is `jmp *slot(%rip)`, perhaps after an endbr64, and a bnd prefix or mold's
 * `mov $index, %r11d`. */
static bool is_stub_of_hook(uintptr_t address)
{
    const uint8_t *code = (const uint8_t *)address;

    if (!sys_readable(address, 16))
        return false;
    code += memcmp(code, ENDBR64, 4) == 0 ? 4 : 0;
    code += memcmp(code, "\x41\xbb", 2) == 0 ? 6 : *code == 0xf2;
    return memcmp(code, "\xff\x25", 2) == 0 && holds_hook(displaced((uintptr_t)code + 6));
}

/* Each form of call has a test instruction of the same length that differs in its opcode alone,
 * and changes only the flags. Another thread therefore runs either the one or the other. */
uint8_t *cpu_silencing_byte(uintptr_t return_address, uint8_t *value)
{
    uint8_t *end = (uint8_t *)return_address;

    if (!sys_readable(return_address - 6, 6))
        return NULL;

    uintptr_t target = displaced(return_address);

    if (memcmp(end - 6, "\xff\x15", 2) == 0 && holds_hook(target)) {
        *value = 0x85; /* test %edx, slot(%rip) */
        return end - 6;
    }
    *value = 0xa9; /* test $displacement, %eax */
    return end[-5] == 0xe8 && (in_runtime(target) || is_stub_of_hook(target)) ? end - 5 : NULL;
}
