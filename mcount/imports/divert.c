/* Finds an image's imports from its relocations. Binding stays the loader's work, done when it
 * would have been: for a lazy import, only the place where it puts its answer is changed. */
#include "mcount/imports/divert.h"

#include "mcount/arch/port.h"
#include "mcount/base/sys.h"
#include "mcount/image/near.h"
#include "mcount/image/patch.h"
#include "mcount/imports/port.h"
#include "mcount/state.h"

#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>

#define CACHE_LINE 64
#define FIRST_KEY ((uintptr_t)1 << 62)
#define KEY_STEP 0x9e35 /* keys are hashed by multiplying, like addresses */

static const char *const hook_names[] = {"mcount", "_mcount", "__fentry__"};

/* Calls that are addressed to the profiler, or by which it follows images (see notice.h). The one
 * call of __libc_start_main is often all that an executable's code would be searched for. */
static const char *const own_names[] = {"__gmon_start__",   "__cxa_finalize", "__monstartup",
                                        "monstartup",       "moncontrol",     "_mcleanup",
                                        "__libc_start_main"};

static bool is_among(const char *name, const char *const *names, size_t count)
{
    while (count > 0 && strcmp(name, names[count - 1]) != 0)
        count--;
    return count > 0;
}

/* openmp/ has a use of its own for the slots of libgomp's functions that open regions. glibc's
 * parts call one another privately, and on our behalf too. */
static bool is_left_alone(struct reference reference)
{
    const char *name = reference.name;

    return (reference.version && strcmp(reference.version, "GLIBC_PRIVATE") == 0) ||
           is_among(name, own_names, COUNT_OF(own_names)) || strstr(name, "gmonx_") == name ||
           strstr(name, "GOMP_parallel") == name;
}

static void note_hook(struct importer *importer, uintptr_t way)
{
    if (importer->hook_count < HOOK_WAYS)
        importer->hooks[importer->hook_count++] = way;
}

static uintptr_t own_definition(const struct importer *importer, struct reference reference)
{
    const ElfW(Sym) *symbol = symbols_find(&importer->symbols, reference);

    return symbol ? importer->elf.bias + symbol->st_value : 0;
}

/* It defines the hooks, but calls none. */
static bool is_libc(const struct importer *importer)
{
    return own_definition(importer, (struct reference){"gnu_get_libc_version", ""});
}

/* The loader puts its resolver in the table's third word only if it is going to need it. */
static bool binds_lazily(const struct importer *importer)
{
    const uintptr_t *table = elf_dynamic_table(&importer->elf, DT_PLTGOT);

    return table && table[2];
}

/* False unless the relocation is of a function that may be another image's. */
static bool describe(struct importer *importer, const ElfW(Rela) * relocation, uint32_t type,
                     struct import *import)
{
    if (ELF64_R_TYPE(relocation->r_info) != type)
        return false;

    const ElfW(Sym) *symbol = &importer->symbols.table[ELF64_R_SYM(relocation->r_info)];
    const char *name = importer->symbols.names + symbol->st_name;
    uintptr_t *slot = (uintptr_t *)(importer->elf.bias + relocation->r_offset);
    unsigned kind = ELF64_ST_TYPE(symbol->st_info);

    if (is_among(name, hook_names, COUNT_OF(hook_names))) {
        if (!importer->imports)
            note_hook(importer, (uintptr_t)slot);
        return false;
    }
    *import = (struct import){cpu_import, .slot = slot, .word = *slot, .relocation = relocation,
                              .importer = importer};
    if (!import->word || kind == STT_OBJECT || kind == STT_TLS ||
        is_left_alone(import_reference(import)))
        return false;
    if (!range_holds(importer->code, import->word))
        return true;
    import->unbound = import->word;
    return type == cpu_imports.plt_relocation && binds_lazily(importer) &&
           import->word != own_definition(importer, import_reference(import));
}

/* Counts them, and stores up to `room` of them. Returns the extent of their slots. */
static struct range gather(struct importer *importer, bool in_plt, size_t room)
{
    const struct loaded_elf *elf = &importer->elf;
    const ElfW(Rela) *table = elf_dynamic_table(elf, in_plt ? DT_JMPREL : DT_RELA);
    size_t count = table ? elf_dynamic(elf, in_plt ? DT_PLTRELSZ : DT_RELASZ) / sizeof *table : 0;
    uint32_t type = in_plt ? cpu_imports.plt_relocation : cpu_imports.address_relocation;
    struct range slots = {UINTPTR_MAX, 0};
    struct import import;

    for (size_t i = in_plt ? 0 : elf_dynamic(elf, DT_RELACOUNT); i < count; i++) {
        if (!describe(importer, &table[i], type, &import))
            continue;
        if (importer->count < room)
            importer->imports[importer->count] = import;
        importer->count += !room || importer->count < room;
        slots.start = smaller(slots.start, (uintptr_t)import.slot);
        slots.end = larger(slots.end, (uintptr_t)(import.slot + 1));
    }
    return slots.end ? slots : (struct range){0};
}

/* Shell's sort: qsort may call malloc. */
static void sort_by_slot(struct import *imports, size_t count)
{
    for (size_t gap = count; gap > 1;) {
        gap = gap / 3 + 1;
        for (size_t i = gap; i < count; i++) {
            struct import moved = imports[i];
            size_t place = i;

            for (; place >= gap && imports[place - gap].slot > moved.slot; place -= gap)
                imports[place] = imports[place - gap];
            imports[place] = moved;
        }
    }
}

static struct import *import_with_slot(const struct importer *importer, uintptr_t slot)
{
    size_t low = 0, high = importer->outside_plt;

    while (low < high) {
        size_t middle = (low + high) / 2;

        if ((uintptr_t)importer->imports[middle].slot == slot)
            return &importer->imports[middle];
        if ((uintptr_t)importer->imports[middle].slot < slot)
            low = middle + 1;
        else
            high = middle;
    }
    return NULL;
}

/* Zeroed to begin with, but for `slots`. */
struct call_search {
    struct range slots;
    size_t segment;
    struct slot_call call;
};

/* The runtime's own calls are left alone where it is linked into the image. */
static bool next_call(const struct importer *importer, struct call_search *search)
{
    for (; search->slots.end && search->segment < importer->elf.segment_count; search->segment++) {
        const ElfW(Phdr) *segment = &importer->elf.segments[search->segment];
        uintptr_t start = importer->elf.bias + segment->p_vaddr;

        if (segment->p_type != PT_LOAD || (~segment->p_flags & (PF_R | PF_X)))
            continue;
        while (cpu_next_slot_call((struct range){start, start + segment->p_filesz}, search->slots,
                                  &search->call))
            if (!in_runtime(search->call.place))
                return true;
        search->call = (struct slot_call){0};
    }
    return false;
}

static uintptr_t stub_at(const struct importer *importer, size_t number)
{
    return importer->stubs.start + number * STUB_BYTES;
}

struct import *divert_import_at(const struct importer *importer, uintptr_t stub)
{
    size_t number = (stub - importer->stubs.start) / STUB_BYTES;

    return number < importer->count ? &importer->imports[number] : NULL;
}

static bool make_room(struct importer *importer, size_t stubs, bool near)
{
    size_t page = getauxval(AT_PAGESZ), code = (stubs * STUB_BYTES + page - 1) & -page;
    size_t size = code + importer->count * sizeof *importer->imports;
    char *memory = near ? near_allocate(importer->code, size) : NULL;

    if (!memory && !(memory = sys_allocate(size)))
        return false;
    importer->stubs = (struct range){(uintptr_t)memory, (uintptr_t)memory + code};
    importer->mapped = size;
    importer->imports = (struct import *)(memory + code);
    return true;
}

int divert_prepare(struct importer *importer)
{
    for (size_t i = 0; i < COUNT_OF(hook_names); i++) {
        uintptr_t hook = own_definition(importer, (struct reference){hook_names[i], ""});

        if (hook && !is_libc(importer))
            note_hook(importer, hook);
    }
    if (range_holds(importer->code, (uintptr_t)runtime_code_start)) {
        note_hook(importer, (uintptr_t)cpu_mcount);
        note_hook(importer, (uintptr_t)cpu_fentry);
    }

    struct call_search search = {.slots = gather(importer, false, 0)};
    size_t sites = 0;

    gather(importer, true, 0);

    size_t room = importer->count;

    while (cpu_imports.sites_need_stubs && next_call(importer, &search))
        sites++;

    bool made = room && make_room(importer, room + sites, search.slots.end);

    importer->count = 0;
    if (!made)
        return room ? ENOMEM : 0;
    gather(importer, false, room);
    importer->outside_plt = importer->count;
    sort_by_slot(importer->imports, importer->outside_plt);
    gather(importer, true, room);
    for (size_t i = 0; i < importer->count; i++) {
        struct import *import = &importer->imports[i];

        import->key = FIRST_KEY + ++state.kept.importers.keys * KEY_STEP;
        import->target = i < importer->outside_plt ? import->slot : &import->word;
        if (i < importer->outside_plt)
            import->word = stub_at(importer, i);
        cpu_write_stub((void *)stub_at(importer, i), import);
    }
    return 0;
}

/* Without a patch, it only writes the stubs that the sites need. Returns whether it reached all. */
static bool divert_sites(const struct importer *importer, struct patch *patch, bool running)
{
    struct call_search search = {0};
    struct frame_tables tables = elf_mapping(&importer->elf).tables;
    struct range unread = {0};
    uintptr_t stub = stub_at(importer, importer->count);
    bool reached = true;

    if (importer->outside_plt)
        search.slots =
            (struct range){(uintptr_t)importer->imports[0].slot,
                           (uintptr_t)(importer->imports[importer->outside_plt - 1].slot + 1)};
    while (next_call(importer, &search)) {
        struct import *import = import_with_slot(importer, search.call.slot);
        uint32_t bytes;

        if (!import || (running && search.call.place % CACHE_LINE > CACHE_LINE - sizeof bytes) ||
            !cpu_confirm_call(search.call, &tables, &unread))
            continue;
        if (cpu_imports.sites_need_stubs && stub == importer->stubs.end)
            return false;
        if (!cpu_divert_call(search.call, &import->word, stub, &bytes))
            reached = false;
        else if (patch)
            patch_write(patch, search.call.place, bytes, sizeof bytes);
        else
            cpu_write_site_stub((void *)stub, search.call, &import->word);
        stub += cpu_imports.sites_need_stubs ? STUB_BYTES : 0;
    }
    return reached;
}

static bool send_answer_to(const struct import *import, const uintptr_t *word, struct patch *patch)
{
    return patch_write(patch, (uintptr_t)&import->relocation->r_offset,
                       (uintptr_t)word - import->importer->elf.bias, sizeof(ElfW(Addr)));
}

int divert_calls(struct importer *importer, bool running)
{
    struct range stubs = importer->stubs;
    struct patch code = {.elf = &importer->elf}, relocations = code, slots = code;

    if (cpu_imports.sites_need_stubs)
        divert_sites(importer, NULL, running);
    __builtin___clear_cache((char *)stubs.start, (char *)stubs.end);

    int error = (int)-SYS(mprotect, stubs.start, stubs.end - stubs.start, PROT_READ | PROT_EXEC);

    if (error)
        return error;
    for (size_t i = importer->outside_plt; i < importer->count; i++) {
        struct import *import = &importer->imports[i];

        if (!import->unbound || send_answer_to(import, &import->word, &relocations))
            patch_write(&slots, (uintptr_t)import->slot, stub_at(importer, i), sizeof(uintptr_t));
    }
    error = (int)larger(patch_end(&relocations), patch_end(&slots));
    if (!divert_sites(importer, &code, running))
        error = ERANGE;
    return patch_end(&code) ? code.error : error;
}

void divert_release(struct importer *importer)
{
    if (importer->mapped)
        SYS(munmap, importer->stubs.start, importer->mapped);
}

void divert_undo(struct import *import)
{
    struct patch patch = {.elf = &import->importer->elf};

    /* A caller may keep the stub's address in a register, and a sandbox may forbid the rest. */
    __atomic_store_n(&import->entry, cpu_import_uncounted, __ATOMIC_RELAXED);
    if (import->target == import->slot)
        __atomic_store_n(&import->word, *import->slot, __ATOMIC_RELAXED);
    else if (!sandbox_is_strict() &&
             (import_is_bound(import) || send_answer_to(import, import->slot, &patch)))
        patch_write(&patch, (uintptr_t)import->slot, import->word, sizeof import->word);
    patch_end(&patch);
}
