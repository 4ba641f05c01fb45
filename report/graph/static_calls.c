/* -c: finds the direct calls in an image's code, whether or not they ran. Like gprof, it does not
 * disassemble: bytes that look like a call count if they lead to the start of a function. */
#include "report/graph/builder.h"
#include "report/graph/code_map.h"
#include "report/image/machine.h"
#include "report/policy.h"

#include <elf.h>

static const struct span *function_span_at(const struct span_list *spans, uint64_t address)
{
    const struct span *span = &spans->spans[span_index_at(spans, address)];

    return span->name && !span->stub && span->function != NO_INDEX ? span : NULL;
}

static void scan_section(struct builder *builder, const struct span_list *spans,
                         const struct image_code *code, const struct code_range *section)
{
    bool forwards_only =
        code->machine == EM_X86_64 && builder->graph->policy->misses_calls;
    uint64_t target;

    for (uint64_t at = section->start; section->bytes && at < section->end; at++) {
        if (!machine_direct_transfer(code, section, at, &target) || (forwards_only && target <= at))
            continue;
        const struct span *caller = function_span_at(spans, at);
        const struct span *callee = function_span_at(spans, target);
        if (caller && callee && callee->address == target && !callee->joins)
            builder_arc(builder, caller->function, callee->function);
    }
}

void builder_add_static_calls(struct builder *builder, uint32_t image)
{
    const struct graph *graph = builder->graph;
    const struct image_code *code = image_code(image_set_get(graph->image_set, image));

    if (!code || !machine_is_decoded(code)) {
        warning(builder->diagnostics, "%s: -c finds no calls: %s",
                graph->profile->images[image].path,
                code ? "it reads only x86 and aarch64 code" : "its file is not at hand");
        return;
    }
    for (size_t i = 0; i < code->section_count; i++)
        if (!graph->policy->misses_calls || code->sections[i].start == code->text.start)
            scan_section(builder, code_map_spans(graph->code, image), code, &code->sections[i]);
}
