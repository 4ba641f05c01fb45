/* x86-64: what must be arranged before the first call is counted. */
#include "mcount/arch/port.h"

#include "mcount/image/elf.h"

#include <cpuid.h>
#include <dlfcn.h>
#include <string.h>

/* Read by mcount.S. */
bool cpu_has_xsave;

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
