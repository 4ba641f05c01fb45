/* Any writer's addresses must touch the code. glibc's say much more: its histogram runs from the
 * start of the image to `etext`, and each callee address follows a call to mcount. */
#include "report/load/classic_fit.h"

#include "report/base/address_search.h"
#include "report/base/array.h"
#include "report/image/machine.h"

#include <sys/param.h>

#define GLIBC_RANGE_ALIGN 4

static bool touches_code(const struct image_code *code, uint64_t low, uint64_t high)
{
    for (size_t i = 0; i < code->section_count; i++)
        if (low < code->sections[i].end && high > code->sections[i].start)
            return true;
    return false;
}

static bool lies_outside(const struct profile *file, const struct image_code *code)
{
    for (size_t i = 0; i < file->histogram_count; i++)
        if (touches_code(code, file->histograms[i].low, file->histograms[i].high))
            return false;
    for (size_t i = 0; i < file->arc_count; i++)
        if (code_section_at(code, file->arcs[i].caller.address) ||
            code_section_at(code, file->arcs[i].callee.address))
            return false;
    for (size_t i = 0; i < file->histogram_count; i++)
        if (histogram_hits(&file->histograms[i]) > 0 || file->histograms[i].bin_count > 1)
            return true;
    return file->arc_count > 0;
}

/* glibc gives four bytes to a bin, and rounds each caller down to two pointers. */
static bool is_from_glibc(const struct profile *file, const struct object *executable)
{
    const struct profile_histogram *histogram = file->histograms;
    unsigned pointer_size = executable->code.pointer_size;

    if (file->histogram_count != 1 || histogram->low != executable->base ||
        histogram->bin_count != roundup((histogram->high - histogram->low) / 2, pointer_size) / 2)
        return false;
    for (size_t i = 0; i < file->arc_count; i++)
        if ((file->arcs[i].caller.address - histogram->low) % (2 * pointer_size) != 0)
            return false;
    return true;
}

struct evidence {
    uint64_t text_end; /* `etext`, or 0 */
    size_t at_entry;   /* arcs to a symbol's own address, as in a sum */
    size_t astray;     /* arcs to code that neither starts a symbol nor follows a call */
};

static struct evidence weigh(const struct profile *file, struct object *executable)
{
    struct evidence evidence = {0};
    struct symbol_table table = {0};

    object_read_symbols(executable, executable, &(struct symbol_request){0}, &table);
    uint64_t *entries = XNEWVEC(uint64_t, table.count);
    for (size_t i = 0; i < table.count; i++) {
        entries[i] = table.symbols[i].address;
        if (strcmp(table.symbols[i].name, "etext") == 0)
            evidence.text_end = entries[i];
    }
    qsort(entries, table.count, sizeof *entries, address_compare);
    for (size_t i = 0; i < file->arc_count; i++) {
        uint64_t callee = file->arcs[i].callee.address;

        if (bsearch(&callee, entries, table.count, sizeof *entries, address_compare))
            evidence.at_entry++;
        else if (table.count > 0 && !machine_may_follow_call(&executable->code, callee))
            evidence.astray++;
    }
    free(entries);
    free(table.symbols);
    return evidence;
}

static bool calls_fit(const struct profile *file, const struct image_code *code)
{
    for (size_t i = 0; i < file->arc_count; i++)
        if (!machine_may_follow_call(code, file->arcs[i].callee.address))
            return false;
    return true;
}

enum fit classic_fit(const struct profile *file, struct object *executable, const char **reason)
{
    const struct image_code *code = &executable->code;

    *reason = "its addresses lie outside that program's code";
    if (lies_outside(file, code))
        return FIT_IMPOSSIBLE;
    if (!is_from_glibc(file, executable) || code->section_count == 0)
        return FIT_POSSIBLE;

    /* Most linkers put `etext` where the code ends, which spares reading the symbols. */
    uint64_t high = file->histograms[0].high;
    bool ends_with_code =
        high == roundup(code->sections[code->section_count - 1].end, GLIBC_RANGE_ALIGN);
    if (ends_with_code && calls_fit(file, code))
        return FIT_POSSIBLE;

    struct evidence evidence = weigh(file, executable);
    bool ends_elsewhere = evidence.text_end ? high != roundup(evidence.text_end, GLIBC_RANGE_ALIGN)
                                            : !ends_with_code && evidence.astray > 0;
    if (ends_elsewhere) {
        *reason = "it was made for code of another size";
        return evidence.at_entry < file->arc_count ? FIT_IMPOSSIBLE : FIT_DOUBTFUL;
    }
    *reason = "it counts calls where that program has no call to mcount";
    return evidence.astray > 0 ? FIT_DOUBTFUL : FIT_POSSIBLE;
}
