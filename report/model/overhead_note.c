/* Where profiling took much of the time, says what would cut it, of what this run did not use. */
#include "report/model/overhead_note.h"

#include "report/image/linkage.h"

#include <elf.h>

#define HIGH_PERCENT 15

/* Fewer may be chance. */
#define FEWEST_SAMPLES 10

static bool could_rewrite(const struct profile *profile)
{
    for (size_t i = 0; i < profile->process_count; i++)
        if (!(profile->processes[i].record.flags & GMONFMT_PROCESS_REWRITE))
            return true;
    return false;
}

/* Whether most calls went into images that are seen to call mcount, and not __fentry__. */
static bool could_use_fentry(const struct model *model)
{
    const struct profile *profile = model->profile;
    double *calls = XCNEWVEC(double, profile->image_count), balance = 0;

    for (size_t i = 0; i < profile->arc_count; i++)
        calls[profile->arcs[i].callee.image] += (double)profile->arcs[i].count;
    for (uint32_t i = 0; i < profile->image_count; i++) {
        const struct object *object =
            calls[i] > 0 ? image_object(image_set_get(model->code->images, i)) : NULL;

        balance += object && linkage_imports(object, "mcount") ? calls[i] : -calls[i];
    }
    free(calls);
    return balance > 0;
}

static bool asked_for_rate(const struct profile *profile)
{
    for (size_t i = 0; i < profile->process_count; i++)
        if (profile->processes[i].record.requested_hz)
            return true;
    return false;
}

void note_overhead(struct model *model)
{
    const struct profile *profile = model->profile;
    double percent =
        model->sampled.seconds > 0 ? 100 * model->overhead.seconds / model->sampled.seconds : 0;
    bool on_x86 = profile->machine == EM_X86_64;

    if (percent <= HIGH_PERCENT || model->overhead.hits < FEWEST_SAMPLES || !profile->arc_count)
        return;
    warning(&model->notes, "profiling took %.0f%% of the time; to cut that, %s%s%s%s", percent,
            on_x86 && could_rewrite(profile) ? "run with GMONX_REWRITE=1, or " : "",
            on_x86 && could_use_fentry(model) ? "compile with -pg -mfentry, or " : "",
            asked_for_rate(profile) ? "lower GMONX_HZ, or " : "",
            "mark the most called small functions no_instrument_function");
}
