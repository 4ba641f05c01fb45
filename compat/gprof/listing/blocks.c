/* Sorts the profile's basic blocks by row. The loader has merged those of one address. */
#include "compat/gprof/listing/blocks.h"

#include "report/base/array.h"

static int compare_blocks(const void *left_pointer, const void *right_pointer)
{
    const struct block *left = left_pointer, *right = right_pointer;

    return COMPARE(left->function, right->function) ?: COMPARE(left->place, right->place);
}

struct blocks blocks_create(const struct listing *listing)
{
    const struct graph *graph = listing->graph;
    size_t count = listing->options->by_line ? listing->profile->block_count : 0;
    struct blocks result = {XNEWVEC(struct block, count),
                            XCNEWVEC(uint32_t, graph->function_count + 1)};

    for (uint32_t i = 0; i < count; i++) {
        const struct profile_block *block = &listing->profile->blocks[i];
        uint32_t function = code_function_at(listing->code, block->at);

        result.blocks[i] = (struct block){block->at.address, block->count, function, i};
        if (function != NO_INDEX)
            result.start[function + 1]++;
    }
    qsort(result.blocks, count, sizeof *result.blocks, compare_blocks);
    for (size_t i = 0; i < graph->function_count; i++)
        result.start[i + 1] += result.start[i];
    return result;
}

void blocks_free(struct blocks *blocks)
{
    free(blocks->blocks);
    free(blocks->start);
}
