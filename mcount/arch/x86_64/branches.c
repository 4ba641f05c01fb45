/* Finds and aims direct calls and jumps, and knows a loop that waits, on x86-64. */
#include "mcount/arch/port.h"

#define CALL 0xe8
#define JUMP 0xe9

typedef int32_t displacement __attribute__((aligned(1)));

bool cpu_next_branch(struct cpu_branch *branch, uintptr_t end)
{
    for (uintptr_t place = branch->place + 1; place + sizeof(displacement) <= end; place++) {
        uint8_t opcode = ((const uint8_t *)place)[-1];

        if (opcode == CALL || opcode == JUMP) {
            *branch = (struct cpu_branch){place, place + sizeof(displacement) +
                                                     (uintptr_t) * (const displacement *)place};
            return true;
        }
    }
    return false;
}

bool cpu_aim_branch(uintptr_t place, uintptr_t target, uint32_t *word)
{
    intptr_t distance = (intptr_t)(target - place - sizeof(displacement));

    *word = (uint32_t)distance;
    return distance == (int32_t)distance;
}

bool cpu_fills_slot(uint32_t relocation)
{
    return relocation == R_X86_64_JUMP_SLOT || relocation == R_X86_64_GLOB_DAT;
}

/* The stub itself tells the loader which slot is meant. */
uintptr_t cpu_call_through(uintptr_t a, uintptr_t b, uintptr_t c, uintptr_t d, uintptr_t e,
                           uintptr_t f, uintptr_t g, uintptr_t h, const uintptr_t *slot,
                           uintptr_t target)
{
    (void)slot;
    return ((uintptr_t(*)(uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t,
                          uintptr_t, uintptr_t))target)(a, b, c, d, e, f, g, h);
}

static bool is_syscall(const uint8_t *code)
{
    return code[0] == 0x0f && code[1] == 0x05;
}

bool cpu_spins_at(const uint8_t *code)
{
    for (const uint8_t *near = code - CPU_SPIN_REACH; near + 1 < code + CPU_SPIN_REACH; near++)
        if (near[0] == 0xf3 && near[1] == 0x90) /* pause */
            return true;
    return is_syscall(code) || is_syscall(code - 2);
}
