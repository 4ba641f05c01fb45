/* Reads the dynamic section, the dynamic symbols and their relocations. */
#include "report/image/linkage.h"

static uint64_t slot_of(const struct object *object, size_t symbol_table, size_t symbol)
{
    GElf_Shdr header;
    GElf_Rela entry;

    for (Elf_Scn *section = NULL; (section = elf_nextscn(object->elf, section));) {
        if (!gelf_getshdr(section, &header) || header.sh_type != SHT_RELA ||
            header.sh_link != symbol_table)
            continue;
        Elf_Data *entries = elf_getdata(section, NULL);
        for (int i = 0; entries && gelf_getrela(entries, i, &entry); i++)
            if (GELF_R_SYM(entry.r_info) == symbol)
                return entry.r_offset;
    }
    return 0;
}

struct import {
    bool undefined;
    uint64_t slot;
};

static struct import find_import(const struct object *object, const char *name)
{
    GElf_Shdr header;
    GElf_Sym entry;
    Elf_Scn *section = object_find_section(object, SHT_DYNSYM, &header);
    Elf_Data *entries = section ? elf_getdata(section, NULL) : NULL;

    for (int i = 1; entries && gelf_getsym(entries, i, &entry); i++) {
        const char *found = elf_strptr(object->elf, header.sh_link, entry.st_name);

        if (found && strcmp(found, name) == 0)
            return (struct import){entry.st_shndx == SHN_UNDEF,
                                   slot_of(object, elf_ndxscn(section), i)};
    }
    return (struct import){0};
}

uint64_t linkage_slot(const struct object *object, const char *name)
{
    return find_import(object, name).slot;
}

bool linkage_imports(const struct object *object, const char *name)
{
    struct import import = find_import(object, name);

    return import.undefined || import.slot;
}

static bool table_mentions(const struct object *object, uint32_t type, const char *text)
{
    GElf_Shdr header;
    Elf_Data *strings = object_find_section(object, type, &header)
                            ? elf_getdata(elf_getscn(object->elf, header.sh_link), NULL)
                            : NULL;

    return strings && strings->d_buf && memmem(strings->d_buf, strings->d_size, text, strlen(text));
}

bool linkage_mentions(const struct object *object, const char *text)
{
    return table_mentions(object, SHT_DYNSYM, text) || table_mentions(object, SHT_SYMTAB, text);
}

size_t linkage_needs(const struct object *object, const char *prefix)
{
    GElf_Shdr header;
    GElf_Dyn entry;
    Elf_Scn *section = object_find_section(object, SHT_DYNAMIC, &header);
    Elf_Data *entries = section ? elf_getdata(section, NULL) : NULL;

    for (int i = 0; entries && gelf_getdyn(entries, i, &entry); i++) {
        const char *name = entry.d_tag == DT_NEEDED
                               ? elf_strptr(object->elf, header.sh_link, entry.d_un.d_val)
                               : NULL;

        if (name && strncmp(lbasename(name), prefix, strlen(prefix)) == 0)
            return (size_t)i + 1;
    }
    return 0;
}
