/* Surveys the images that were loaded with the program. */
#include "mcount/image/permanent.h"

#include "mcount/base/sys.h"
#include "mcount/image/catalog.h"
#include "mcount/store/recording.h"

#include <limits.h>
#include <sys/auxv.h>

#define OWN_FILE "/proc/self/exe"

struct permanent {
    struct mapping mapping;
    struct range code; /* the kernel leaves gaps between segments, where other images may lie */
    struct loaded_elf elf;
    enum gmonfmt_image_kind kind;
    const char *name; /* the loader's */
};

static struct {
    struct permanent *images; /* in the loader's order, the executable first */
    const struct permanent **by_address;
    size_t count, capacity;
    size_t before_loader; /* how many come up to the loader itself */
    char executable_path[PATH_MAX];
} table;

static int count_image(struct dl_phdr_info *info, size_t size, void *total)
{
    (void)info;
    (void)size;
    ++*(size_t *)total;
    return 0;
}

static int take_image(struct dl_phdr_info *info, size_t size, void *unused)
{
    struct permanent *image = &table.images[table.count];

    (void)size;
    (void)unused;
    image->elf = (struct loaded_elf){info->dlpi_addr, info->dlpi_phdr, info->dlpi_phnum};
    image->mapping = elf_mapping(&image->elf);
    image->mapping.permanent = true;
    image->code = elf_extent(&image->elf, PF_X);
    image->name = info->dlpi_name;
    image->kind = GMONFMT_IMAGE_LIBRARY;
    if (table.count == 0)
        image->kind = GMONFMT_IMAGE_EXECUTABLE;
    else if (image->mapping.range.start == getauxval(AT_SYSINFO_EHDR))
        image->kind = GMONFMT_IMAGE_VDSO;
    table.count++;
    if (image->kind != GMONFMT_IMAGE_LIBRARY || image->mapping.range.start == getauxval(AT_BASE))
        table.before_loader = table.count;
    return table.count == table.capacity;
}

static void sort_by_address(void)
{
    for (size_t i = 0; i < table.count; i++) {
        const struct permanent *image = &table.images[i];
        size_t place = i;

        for (; place > 0 && table.by_address[place - 1]->code.start > image->code.start; place--)
            table.by_address[place] = table.by_address[place - 1];
        table.by_address[place] = image;
    }
}

bool permanent_survey(void)
{
    dl_iterate_phdr(count_image, &table.capacity);
    table.images = sys_allocate(table.capacity * (sizeof *table.images + sizeof(void *)));
    if (!table.images)
        return false;
    table.by_address = (const struct permanent **)(table.images + table.capacity);
    dl_iterate_phdr(take_image, NULL);

    /* dlopen adds to the end of the list, after the loader. Some start-up libraries stand there
     * too, but nothing tells them apart, so they are treated as plugins. */
    table.count = table.before_loader;
    sort_by_address();

    struct permanent *executable = &table.images[0];

    /* When the loader is run as a command, it is the process's own file. */
    if (getauxval(AT_BASE) || !elf_segment(&executable->elf, PT_INTERP))
        SYS(readlinkat, AT_FDCWD, OWN_FILE, table.executable_path,
            sizeof table.executable_path - 1);
    executable->name = table.executable_path;
    if (!executable->mapping.tables.index)
        elf_find_frames(&executable->elf, OWN_FILE, &executable->mapping.tables);
    return true;
}

static void record(struct permanent *image)
{
    const char *path =
        image->kind == GMONFMT_IMAGE_VDSO ? "[vdso]" : catalog_path(image->name, &image->elf);

    image->mapping.image =
        catalog_image(image->kind, *path ? path : program_invocation_name, &image->elf);
}

void permanent_record_executable(void)
{
    record(&table.images[0]);
    recording_process()->executable = table.images[0].mapping.image;
}

void permanent_record_others(void)
{
    for (size_t i = 1; i < table.count; i++)
        record(&table.images[i]);
}

const struct mapping *permanent_find(uintptr_t address)
{
    size_t low = 0, high = table.count;

    while (low < high) {
        size_t middle = (low + high) / 2;

        if (address < table.by_address[middle]->code.start)
            high = middle;
        else if (address >= table.by_address[middle]->code.end)
            low = middle + 1;
        else
            return &table.by_address[middle]->mapping;
    }
    return NULL;
}

const struct loaded_elf *permanent_executable(void)
{
    return &table.images[0].elf;
}
