/* x86-64: what the sampler and the stack walk need to know of contexts and of code. */
#include "mcount/arch/port.h"

#include "mcount/base/sys.h"
#include "mcount/unwind/rules.h"

#include <string.h>

#define REX_B 0x41
#define PUSH 0x50
#define POP 0x58
#define RET 0xc3

uintptr_t cpu_context_registers(const ucontext_t *context, uintptr_t *registers)
{
    static const uint8_t places[CPU_REGISTERS] = {
        REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI, REG_RBP, REG_RSP, REG_R8,
        REG_R9,  REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15, REG_RIP};

    for (size_t i = 0; i < CPU_REGISTERS; i++)
        registers[i] = (uintptr_t)context->uc_mcontext.gregs[places[i]];
    return cpu_context_pc(context);
}

/* The syscall instruction leaves its return address in rcx. */
bool cpu_after_syscall(const ucontext_t *context)
{
    return (uintptr_t)context->uc_mcontext.gregs[REG_RCX] == cpu_context_pc(context);
}

/* endbr64 opens a stub or a function, and either way nothing has been pushed yet. */
bool cpu_in_stub(uintptr_t pc)
{
    const char *code = (const char *)pc;

    return memcmp(code, "\xff\x25", 2) == 0 || memcmp(code, "\xf2\xff\x25", 3) == 0 ||
           memcmp(code, ENDBR64, 4) == 0;
}

/* mov $SYS_rt_sigreturn, %rax; syscall */
const ucontext_t *cpu_signal_context(uintptr_t pc, uintptr_t sp)
{
    return memcmp((const char *)pc, "\x48\xc7\xc0\x0f\0\0\0\x0f", 8) == 0 ? (const ucontext_t *)sp
                                                                          : NULL;
}

/* Steps over a PUSH or POP of a register at `*code`, and gives its DWARF number; else -1. */
static int take_register(const uint8_t **code, unsigned opcode)
{
    static const int8_t low_registers[] = {0, 2, 1, 3, 7, 6, 4, 5};
    const uint8_t *byte = *code;

    if (!sys_readable((uintptr_t)byte, 2))
        return -1;

    bool high = *byte == REX_B;

    if ((byte[high] & ~7u) != opcode)
        return -1;
    *code += 1 + high;
    return high ? 8 + (byte[1] & 7) : low_registers[*byte & 7];
}

/* The registers pushed at the function's start are on the stack, less those that its closing run
 * of pops has taken off by now. */
void cpu_amend_rules(const struct range *function, uintptr_t address, struct frame_rules *rules)
{
    const uint8_t *code = (const uint8_t *)function->start, *ahead = (const uint8_t *)address;
    int pops = 0, number;

    if (!sys_readable(function->start, 4))
        return;
    if (memcmp(code, ENDBR64, 4) == 0)
        code += 4;
    while (pops < CPU_REGISTERS && take_register(&ahead, POP) >= 0)
        pops++;

    int most = sys_readable((uintptr_t)ahead, 1) && *ahead == RET ? pops : CPU_REGISTERS;

    while (most-- > 0 && (uintptr_t)code < address && (number = take_register(&code, PUSH)) >= 0) {
        rules->cfa.value += (int32_t)sizeof(uintptr_t);
        rules->registers[number] = (struct rule){RULE_AT_OFFSET, 0, -rules->cfa.value};
    }
}
