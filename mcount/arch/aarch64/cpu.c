/* aarch64: contexts and code patterns. */
#include "mcount/arch/port.h"

#include "mcount/base/sys.h"

#include <signal.h>

#define SVC_0 0xd4000001u
#define MOV_X8_SIGRETURN 0xd2801168u
#define BR_X17 0xd61f0220u

uintptr_t cpu_context_registers(const ucontext_t *context, uintptr_t *registers)
{
    for (size_t i = 0; i < CPU_STACK_POINTER; i++)
        registers[i] = context->uc_mcontext.regs[i];
    registers[CPU_STACK_POINTER] = context->uc_mcontext.sp;
    return cpu_context_pc(context);
}

bool cpu_after_syscall(const ucontext_t *context)
{
    uintptr_t previous = cpu_context_pc(context) - sizeof(uint32_t);

    return sys_readable(previous, sizeof(uint32_t)) && *(const uint32_t *)previous == SVC_0;
}

/* adrp x16; ldr x17, [x16, #n]; add x16, x16, #n; br x17 */
bool cpu_in_stub(uintptr_t pc)
{
    uint32_t word = *(const uint32_t *)pc;

    return (word & 0x9f00001f) == 0x90000010 || (word & 0xffc003ff) == 0xf9400211 ||
           (word & 0xffc003ff) == 0x91000210 || word == BR_X17;
}

const ucontext_t *cpu_signal_context(uintptr_t pc, uintptr_t sp)
{
    const uint32_t *code = (const uint32_t *)pc;

    return code[0] == MOV_X8_SIGRETURN && code[1] == SVC_0
               ? (const ucontext_t *)(sp + sizeof(siginfo_t))
               : NULL;
}

/* No such function is known here. */
void cpu_amend_rules(const struct range *function, uintptr_t address, struct frame_rules *rules)
{
    (void)function;
    (void)address;
    (void)rules;
}

/* No one byte turns a bl into a no-op. */
// NOLINTNEXTLINE(readability-non-const-parameter): other ports write there
uint8_t *cpu_silencing_byte(uintptr_t return_address, uint8_t *value)
{
    (void)return_address;
    (void)value;
    return NULL;
}

/* The hook is an ordinary C call here, which lazy binding cannot harm. */
void cpu_start(const struct loaded_elf *executable)
{
    (void)executable;
}
