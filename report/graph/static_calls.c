/* -c: finds the direct calls in an image's code, whether or not they ran. Like gprof, it does not
 * disassemble: bytes that look like a call count if they lead to the start of a function. */
#include "report/base/array.h"
#include "report/graph/builder.h"
#include "report/graph/code_map.h"
#include "report/policy.h"

#include <elf.h>
#include <endian.h>

struct scan {
    struct builder *builder;
    const struct image_code *code;
    const struct span_list *spans;
};

struct call_form {
    uint16_t machine;
    unsigned length, alignment;
    bool (*decode)(const struct scan *scan, const unsigned char *bytes, uint64_t address,
                   uint64_t *target);
};

static uint32_t read_word(const unsigned char *bytes, bool big_endian)
{
    uint32_t word;

    memcpy(&word, bytes, sizeof word);
    return big_endian ? be32toh(word) : le32toh(word);
}

/* call rel32 */
static bool decode_x86(const struct scan *scan, const unsigned char *bytes, uint64_t address,
                       uint64_t *target)
{
    int32_t displacement = (int32_t)read_word(bytes + 1, false);
    bool missed = displacement < 0 && scan->builder->graph->policy->misses_backward_calls;

    *target = address + 5 + (uint64_t)(int64_t)displacement;
    return bytes[0] == 0xe8 && !missed;
}

/* bl, or the b of a tail call. Instructions are little-endian whatever the data is. */
static bool decode_aarch64(const struct scan *scan, const unsigned char *bytes, uint64_t address,
                           uint64_t *target)
{
    uint64_t word = read_word(bytes, false), sign = 1U << 25;

    (void)scan;
    *target = address + 4 * (((word & 0x03ffffff) ^ sign) - sign);
    return (word & 0x7c000000) == 0x14000000;
}

/* jal */
static bool decode_mips(const struct scan *scan, const unsigned char *bytes, uint64_t address,
                        uint64_t *target)
{
    uint64_t word = read_word(bytes, scan->code->big_endian);

    *target = (address & ~(uint64_t)0x0fffffff) | (word & 0x03ffffff) << 2;
    return word >> 26 == 3;
}

static const struct call_form call_forms[] = {
    {EM_X86_64, 5, 1, decode_x86},
    {EM_386, 5, 1, decode_x86},
    {EM_AARCH64, 4, 4, decode_aarch64},
    {EM_MIPS, 4, 4, decode_mips},
};

static const struct span *function_span_at(const struct scan *scan, uint64_t address)
{
    const struct span *span = &scan->spans->spans[span_index_at(scan->spans, address)];

    return span->name && !span->stub && span->function != NO_INDEX ? span : NULL;
}

static void scan_section(const struct scan *scan, const struct call_form *form,
                         const struct code_range *section)
{
    uint64_t size = section->bytes ? section->end - section->start : 0, target;

    for (uint64_t at = 0; at + form->length <= size; at += form->alignment) {
        if (!form->decode(scan, section->bytes + at, section->start + at, &target))
            continue;
        const struct span *caller = function_span_at(scan, section->start + at);
        const struct span *callee = function_span_at(scan, target);
        if (caller && callee && callee->address == target && !callee->joins)
            builder_arc(scan->builder, caller->function, callee->function);
    }
}

void builder_add_static_calls(struct builder *builder, uint32_t image)
{
    const struct graph *graph = builder->graph;
    const struct scan scan = {builder, image_code(image_set_get(graph->image_set, image)),
                              code_map_spans(graph->code, image)};

    for (size_t i = 0; scan.code && i < ARRAY_SIZE(call_forms); i++) {
        if (call_forms[i].machine != scan.code->machine)
            continue;
        for (size_t j = 0; j < scan.code->section_count; j++)
            scan_section(&scan, &call_forms[i], &scan.code->sections[j]);
        return;
    }
    warning(builder->diagnostics, "%s: -c finds no calls: %s", graph->profile->images[image].path,
            scan.code ? "it reads only x86, AArch64 and MIPS code" : "its file is not at hand");
}
