/* -c: finds the direct calls in an image's code, whether or not they ran. Like gprof, it does not
 * disassemble: bytes that look like a call count if they lead to the start of a function. */
#include "report/code/code_map.h"
#include "report/code/policy.h"
#include "report/image/machine.h"
#include "report/model/aggregation.h"

static void add_call(const struct model *model, struct location site, uint64_t target,
                     struct arc_list *arcs)
{
    const struct code *code = model->code;
    const struct span_list *list = code_spans(code, site.image);
    const struct span *span = &list->spans[span_index_at(list, target)];
    uint32_t caller = code_function_at(code, site);
    uint32_t callee = code_function_at(code, (struct location){site.image, target});

    if (caller != NO_INDEX && callee != NO_INDEX && span->address == target && !span->joins &&
        !span->stub && code->functions[callee].kind == FUNCTION_SYMBOL &&
        model->functions[caller].shown && model->functions[callee].shown)
        arc_list_add(arcs, caller, callee);
}

void add_static_calls(const struct model *model, uint32_t image, struct arc_list *arcs,
                      struct diagnostics *diagnostics)
{
    const struct image_code *bytes = image_code(image_set_get(model->code->images, image));
    uint64_t target;

    if (!bytes || !machine_is_decoded(bytes)) {
        warning(diagnostics, "%s: -c finds no calls: %s", model->profile->images[image].path,
                bytes ? "it reads only x86 and aarch64 code" : "its file is not at hand");
        return;
    }
    for (size_t i = 0; i < bytes->section_count; i++) {
        const struct code_range *section = &bytes->sections[i];

        for (uint64_t at = section->start; section->bytes && at < section->end; at++)
            if (model->code->policy->finds_call(bytes, section, at, &target))
                add_call(model, (struct location){image, at}, target, arcs);
    }
}
