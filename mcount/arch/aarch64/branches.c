/* Finds and aims direct calls and jumps, and knows a loop that waits, on aarch64. */
#include "mcount/arch/port.h"

/* b and bl differ in their top bit, and hold a distance in instructions. */
#define BRANCH 0x14000000u
#define BRANCH_MASK 0x7c000000u
#define DISTANCE_MASK 0x03ffffffu
#define REACH ((intptr_t)1 << 27)

#define YIELD 0xd503203fu
#define SVC 0xd4000001u

bool cpu_next_branch(struct cpu_branch *branch, uintptr_t end)
{
    for (const uint32_t *code = (const uint32_t *)branch->place + 1; (uintptr_t)(code + 1) <= end;
         code++) {
        if ((*code & BRANCH_MASK) == BRANCH) {
            *branch = (struct cpu_branch){(uintptr_t)code,
                                          (uintptr_t)(code + ((int32_t)(*code << 6) >> 6))};
            return true;
        }
    }
    return false;
}

bool cpu_aim_branch(uintptr_t place, uintptr_t target, uint32_t *word)
{
    intptr_t distance = (intptr_t)(target - place);

    *word =
        (*(const uint32_t *)place & ~DISTANCE_MASK) | ((uint32_t)(distance / 4) & DISTANCE_MASK);
    return distance >= -REACH && distance < REACH;
}

bool cpu_fills_slot(uint32_t relocation)
{
    return relocation == R_AARCH64_JUMP_SLOT || relocation == R_AARCH64_GLOB_DAT;
}

/* The loader expects the slot's address in x16. The last two arguments are on the stack. */
__asm__(".text\n"
        ".p2align 2\n"
        ".globl cpu_call_through\n"
        ".hidden cpu_call_through\n"
        ".type cpu_call_through, %function\n"
        "cpu_call_through:\n"
        ".cfi_startproc\n"
        "ldp x16, x17, [sp]\n"
        "br x17\n"
        ".cfi_endproc\n"
        ".size cpu_call_through, . - cpu_call_through\n");

bool cpu_spins_at(const uint8_t *code)
{
    const uint32_t *here = (const uint32_t *)((uintptr_t)code & -sizeof *here);

    for (int i = 1 - CPU_SPIN_REACH / 4; i < CPU_SPIN_REACH / 4; i++)
        if (here[i] == YIELD)
            return true;
    return here[0] == SVC || here[-1] == SVC;
}
