/* Reads the processes' records for signs that the profile is not the whole story. */
#include "report/graph/notes.h"

#include "report/base/array.h"
#include "report/image/image.h"

#include <inttypes.h>

struct losses {
    size_t cut_short, running, spilled, missed_unload;
    uint64_t calls, samples;
};

static struct losses add_up_losses(const struct profile *profile)
{
    struct losses losses = {0};

    for (size_t i = 0; i < profile->process_count; i++) {
        const struct profile_process *process = &profile->processes[i];
        bool unfinished = process->record.ending == GMONFMT_ENDING_NONE;

        losses.running += unfinished && process->running;
        losses.cut_short += unfinished && !process->running;
        losses.spilled += (process->record.flags & GMONFMT_PROCESS_SPILLED) != 0;
        losses.missed_unload += (process->record.flags & GMONFMT_PROCESS_MISSED_UNLOAD) != 0;
        losses.calls += process->record.lost_calls;
        losses.samples += process->record.lost_samples;
    }
    return losses;
}

/* `what` follows the subject, whether that is one process or many. */
static void note_processes(struct diagnostics *notes, const struct profile *profile, size_t count,
                           const char *what)
{
    if (count && profile->process_count == 1)
        warning(notes, "the run %s", what);
    else if (count)
        warning(notes, "in %zu of %zu processes, the run %s", count, profile->process_count, what);
}

void graph_note_losses(const struct graph *graph, struct diagnostics *notes)
{
    const struct profile *profile = graph->profile;
    struct losses losses = add_up_losses(profile);

    note_processes(notes, profile, losses.running,
                   "is incomplete because it is still running: this is its profile so far");
    note_processes(notes, profile, losses.cut_short,
                   "was cut short by a signal, _exit or exec: this is its profile until then");
    note_processes(notes, profile, losses.spilled,
                   "kept records in memory that never reached its file: counts and times are low");
    note_processes(notes, profile, losses.missed_unload,
                   "unloaded a plugin unseen, so its successor's calls may be credited to it: "
                   "use gprofx record");
    if (losses.calls)
        warning(notes,
                "at least %" PRIu64 " calls could not be recorded and are lost: counts are low",
                losses.calls);
    if (losses.samples)
        warning(notes, "%" PRIu64 " samples could not be recorded and are lost: times are low",
                losses.samples);
}

/* A pause, a reset or a fork can each leave time in a function whose call came before. */
static bool saw_every_call(const struct profile *profile)
{
    const uint32_t gaps = GMONFMT_PROCESS_RESET | GMONFMT_PROCESS_SPILLED;
    bool from_start = false;

    for (size_t i = 0; i < profile->process_count; i++) {
        const struct gmonfmt_process *record = &profile->processes[i].record;

        if (record->paused_ns || record->lost_calls || record->flags & gaps)
            return false;
        from_start |= !(record->flags & GMONFMT_PROCESS_FORKED);
    }
    return from_start;
}

void graph_warn_of_uncounted_images(const struct graph *graph, struct diagnostics *diagnostics)
{
    const struct profile *profile = graph->profile;

    if (!saw_every_call(profile))
        return;

    bool *counted = XCNEWVEC(bool, graph->image_count);
    for (size_t i = 0; i < profile->arc_count; i++)
        counted[profile->arcs[i].callee.image] = true;
    for (uint32_t i = 0; i < graph->image_count; i++)
        if (!counted[i] && graph->images[i].hits &&
            image_is_instrumented(image_set_get(graph->image_set, i)))
            warning(diagnostics,
                    "%s: built with -pg, but no calls were counted, as they went to a libc's "
                    "mcount; link it with -lgmonx, and load it with dlopen from a dynamic program",
                    profile->images[i].path);
    free(counted);
}
