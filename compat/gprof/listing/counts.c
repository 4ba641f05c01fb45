/* -C: how often each function, and each basic block, ran; in a form that editors can follow. */
#include "compat/gprof/listing/blocks.h"
#include "report/base/array.h"
#include "report/base/escape.h"

#include <inttypes.h>

struct site {
    const char *file;
    uint32_t line, function;
};

/* GNU's order. It is not transitive, so its outcome is that of libc's qsort. */
static int compare_mixed(const void *left_pointer, const void *right_pointer)
{
    const struct site *left = left_pointer, *right = right_pointer;
    int order = 0;

    if (left->file && right->file)
        order = strcmp(left->file, right->file) ?: COMPARE(left->line, right->line);
    return order ?: COMPARE(left->function, right->function);
}

static int compare_unknown_last(const void *left_pointer, const void *right_pointer)
{
    const struct site *left = left_pointer, *right = right_pointer;

    return COMPARE(!left->file, !right->file) ?: compare_mixed(left, right);
}

static void print_count(const struct listing *listing, const struct site *site, uint64_t address,
                        uint64_t count)
{
    if (!count && !listing->options->unused)
        return;
    print_escaped(listing->out, site->file ?: "<unknown>");
    fprintf(listing->out, ":%" PRIu32 ": (", site->line);
    listing_print_symbol(listing, site->function);
    fprintf(listing->out, ":0x%" PRIx64 ") %" PRIu64 " executions\n", address, count);
}

void print_execution_counts(struct listing *listing)
{
    const struct graph *graph = listing->graph;
    enum verdict *verdicts =
        judge_functions(listing->code, &listing->options->counts, false, listing->diagnostics);
    struct blocks blocks = blocks_create(listing);
    struct site *sites = XNEWVEC(struct site, graph->function_count);
    size_t count = 0;

    for (uint32_t i = 0; i < graph->function_count; i++) {
        if (verdicts[i] != VERDICT_WANTED || !listing->model->functions[i].shown)
            continue;
        struct site *site = &sites[count++];
        site->function = i;
        site->file = function_file(listing->code, i, &site->line);
    }
    qsort(sites, count, sizeof *sites,
          listing->quirks->mixes_unknown_files ? compare_mixed : compare_unknown_last);

    listing_start_report(listing);
    for (const struct site *site = sites; site < sites + count; site++) {
        print_count(listing, site, listing->code->functions[site->function].address,
                    vertex_calls(listing->model, site->function));
        for (uint32_t i = blocks.start[site->function]; i < blocks.start[site->function + 1]; i++)
            print_count(listing, site, blocks.blocks[i].address, blocks.blocks[i].count);
    }
    free(sites);
    blocks_free(&blocks);
    free(verdicts);
}
