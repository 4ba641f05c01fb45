/* x86-64: contexts, code patterns, and what must be arranged before the first call is counted. */
#include "mcount/arch/port.h"

#include "mcount/base/sys.h"
#include "mcount/image/elf.h"
#include "mcount/unwind/rules.h"

#include <cpuid.h>
#include <dlfcn.h>
#include <string.h>

#define ENDBR64 "\xf3\x0f\x1e\xfa"
#define REX_B 0x41
#define PUSH 0x50
#define POP 0x58
#define RET 0xc3

/* Read by mcount.S. */
bool cpu_has_xsave;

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

/* A PLT stub is `jmp *slot(%rip)`, perhaps after an endbr64 and a bnd prefix. */
static bool is_stub_of_hook(uintptr_t address)
{
    const uint8_t *code = (const uint8_t *)address;

    if (!sys_readable(address, 11))
        return false;
    code += memcmp(code, ENDBR64, 4) == 0 ? 4 : 0;
    code += *code == 0xf2;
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

/* In an executable at a fixed address, where no address needs relocating. */
static uintptr_t dynamic_value(const struct loaded_elf *elf, const Elf64_Phdr *segment, int tag)
{
    const Elf64_Dyn *entry = (const Elf64_Dyn *)(elf->bias + segment->p_vaddr);

    while (entry->d_tag != DT_NULL && entry->d_tag != tag)
        entry++;
    return entry->d_tag == tag ? entry->d_un.d_val : 0;
}

/* gcc calls the hooks through the PLT in code that is not position-independent, and may hold the
 * stack's old position in r10 meanwhile. Lazy binding would destroy that, so bind them now. */
static void bind_hooks(const struct loaded_elf *elf)
{
    const Elf64_Phdr *dynamic = elf_segment(elf, PT_DYNAMIC);

    if (!dynamic || elf->bias || !elf_segment(elf, PT_INTERP))
        return;

    const Elf64_Rela *slots = (const Elf64_Rela *)dynamic_value(elf, dynamic, DT_JMPREL);
    const Elf64_Sym *symbols = (const Elf64_Sym *)dynamic_value(elf, dynamic, DT_SYMTAB);
    const char *names = (const char *)dynamic_value(elf, dynamic, DT_STRTAB);
    size_t count = dynamic_value(elf, dynamic, DT_PLTRELSZ) / sizeof *slots;
    struct range own = elf_mapping(elf).range;

    for (size_t i = 0; slots && symbols && i < count; i++) {
        const Elf64_Sym *symbol = &symbols[ELF64_R_SYM(slots[i].r_info)];
        const char *name = names + symbol->st_name;
        uintptr_t *slot = (uintptr_t *)slots[i].r_offset;

        /* A slot that still points into the executable is unbound, and therefore writable. */
        if (ELF64_R_TYPE(slots[i].r_info) != R_X86_64_JUMP_SLOT || !range_holds(own, *slot) ||
            (strcmp(name, "mcount") != 0 && strcmp(name, "__fentry__") != 0))
            continue;

        uintptr_t hook = (uintptr_t)dlsym(RTLD_DEFAULT, name);

        if (in_runtime(hook))
            *slot = hook;
    }
}

void cpu_start(const struct loaded_elf *executable)
{
    unsigned eax, ebx, ecx, edx;

    __cpuid(1, eax, ebx, ecx, edx);
    cpu_has_xsave = ecx & bit_OSXSAVE;
    bind_hooks(executable);
}
