/* -c: finds the direct calls in an image's code, whether or not they ran. Like gprof, it does not
 * disassemble: bytes that look like a call count if they lead to the start of a function. */
#include "report/graph/builder.h"
#include "report/graph/code_map.h"
#include "report/graph/policy.h"
#include "report/image/machine.h"

#include <elf.h>

static void add_call(struct builder *builder, struct location site, uint64_t target)
{
    const struct graph *graph = builder->graph;
    const struct span_list *list = code_map_spans(graph->code, site.image);
    const struct span *span = &list->spans[span_index_at(list, target)];
    uint32_t caller = graph_function_at(graph, site);
    uint32_t callee = graph_function_at(graph, (struct location){site.image, target});

    if (caller != NO_INDEX && callee != NO_INDEX && span->address == target && !span->joins &&
        !span->stub && graph->functions[callee].kind == FUNCTION_SYMBOL)
        builder_arc(builder, caller, callee);
}

static void scan_section(struct builder *builder, uint32_t image, const struct image_code *code,
                         const struct code_range *section)
{
    bool forwards_only = code->machine == EM_X86_64 && builder->graph->policy->misses_calls;
    uint64_t target;

    for (uint64_t at = section->start; section->bytes && at < section->end; at++)
        if (machine_direct_transfer(code, section, at, &target) && (!forwards_only || target > at))
            add_call(builder, (struct location){image, at}, target);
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
            scan_section(builder, image, code, &code->sections[i]);
}
