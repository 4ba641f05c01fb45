/* Finds a plugin's slots for __cxa_finalize from its relocations, and rewrites them if need be. */
#include "mcount/image/notice.h"

#include "mcount/base/sys.h"
#include "mcount/state.h"

#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>

void notice_start(uintptr_t own, uintptr_t real)
{
    state.kept.finalizers.own = own;
    __atomic_store_n(&state.kept.finalizers.real, real, __ATOMIC_RELEASE);
}

static uintptr_t *find_slot(const struct loaded_elf *elf, int table_tag, int size_tag, size_t first)
{
    const ElfW(Rela) *table = elf_dynamic_table(elf, table_tag);
    const ElfW(Sym) *symbols = elf_dynamic_table(elf, DT_SYMTAB);
    const char *names = elf_dynamic_table(elf, DT_STRTAB);
    size_t count = table && symbols && names ? elf_dynamic(elf, size_tag) / sizeof *table : 0;

    for (size_t i = first; i < count; i++) {
        const ElfW(Sym) *symbol = &symbols[ELF64_R_SYM(table[i].r_info)];

        if (symbol->st_shndx == SHN_UNDEF && ELF64_ST_BIND(symbol->st_info) == STB_WEAK &&
            strcmp(names + symbol->st_name, "__cxa_finalize") == 0)
            return (uintptr_t *)(elf->bias + table[i].r_offset);
    }
    return NULL;
}

static bool redirect(const struct loaded_elf *elf, uintptr_t *slot)
{
    const ElfW(Phdr) *relro = elf_segment(elf, PT_GNU_RELRO);
    uintptr_t page = (uintptr_t)slot & -getauxval(AT_PAGESZ);
    bool sealed = !sys_writable(slot);

    if (sealed && (!relro || (uintptr_t)slot - (elf->bias + relro->p_vaddr) >= relro->p_memsz ||
                   SYS(mprotect, page, 1, PROT_READ | PROT_WRITE) != 0))
        return false;
    __atomic_store_n(slot, state.kept.finalizers.own, __ATOMIC_SEQ_CST);
    if (sealed)
        SYS(mprotect, page, 1, PROT_READ);
    return true;
}

enum notice notice_arrange(const struct loaded_elf *elf)
{
    uintptr_t real = __atomic_load_n(&state.kept.finalizers.real, __ATOMIC_ACQUIRE);

    if (!real)
        return NOTICE_NOT_YET;

    uintptr_t *data = find_slot(elf, DT_RELA, DT_RELASZ, elf_dynamic(elf, DT_RELACOUNT));

    if (!data)
        return NOTICE_NEVER;
    if (*data == state.kept.finalizers.own)
        return sys_writable(data) ? NOTICE_LIKELY : NOTICE_CERTAIN;
    if (*data != real)
        return *data ? NOTICE_NEVER : NOTICE_NOT_YET;

    /* Some linkers have the call go through a second slot, which the loader fills later: with the
     * function, or with a stub that will look for it. */
    uintptr_t *jump = find_slot(elf, DT_JMPREL, DT_PLTRELSZ, 0);

    if (jump && *jump != real && !range_holds(elf_extent(elf, PF_X), *jump))
        return NOTICE_NOT_YET;
    return (!jump || redirect(elf, jump)) && redirect(elf, data) ? NOTICE_REDIRECTED : NOTICE_NEVER;
}
