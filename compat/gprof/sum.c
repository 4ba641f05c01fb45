/* -s: the merged profile as gmon.sum, in the kind of format that it came in. */
#include "compat/gprof/classic.h"

#include "compat/gprof/classic_write.h"
#include "compat/gprof/quirks.h"
#include "report/base/array.h"
#include "report/base/output.h"
#include "report/save/save.h"

struct ordered_arc {
    struct profile_arc arc;
    size_t order;
};

/* GNU's order, which decides ties in the reports on a sum: by caller, and the newest first. */
static int compare_arcs(const void *a, const void *b)
{
    const struct ordered_arc *first = a, *second = b;

    return COMPARE(first->arc.caller.address, second->arc.caller.address)
               ?: COMPARE(second->order, first->order);
}

static bool write_by_function(FILE *out, const struct model *model, enum classic_format format,
                              struct diagnostics *diagnostics)
{
    const struct graph *graph = model->graph;
    struct ordered_arc *ordered = XNEWVEC(struct ordered_arc, graph->arc_count);
    struct profile file = *model->profile;

    for (size_t i = 0; i < graph->arc_count; i++) {
        const struct arc *arc = &graph->arcs[i];

        ordered[i] = (struct ordered_arc){
            .arc = {.caller.address = model->code->functions[arc->caller].address,
                    .callee.address = model->code->functions[arc->callee].address,
                    .count = arc->calls},
            .order = i,
        };
    }
    qsort(ordered, graph->arc_count, sizeof *ordered, compare_arcs);
    file.arcs = XNEWVEC(struct profile_arc, graph->arc_count);
    file.arc_count = graph->arc_count;
    for (size_t i = 0; i < graph->arc_count; i++)
        file.arcs[i] = ordered[i].arc;

    bool written = classic_write(out, SUM_FILE, &file, format, diagnostics);
    free(file.arcs);
    free(ordered);
    return written;
}

bool sum_write(const struct profile *profile, struct image_set *images, const struct model *model,
               enum classic_format format, struct diagnostics *diagnostics)
{
    struct output output;
    bool written;

    if (profile->process_count > 0 && (format == CLASSIC_BSD || format == CLASSIC_BSD44))
        return fail(diagnostics,
                    "%s: BSD's formats hold one image; leave out -O, or use --format=gmon",
                    SUM_FILE);
    if (!output_open(&output, SUM_FILE, diagnostics))
        return false;
    if (profile->process_count > 0)
        written = profile_save(output.stream, profile, images, diagnostics);
    else if (model && model->code->policy == &gnu_policy)
        written = write_by_function(output.stream, model, format, diagnostics);
    else
        written = classic_write(output.stream, SUM_FILE, profile, format, diagnostics);
    return output_close(&output, written, diagnostics);
}
