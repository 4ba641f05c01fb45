/* That an image has no counts proves nothing: it may never have been called. Each warning rests on
 * something in the files, and names a cause only where they show it. */
#include "report/load/lost_calls.h"

#include "report/image/hooks.h"
#include "report/image/linkage.h"
#include "report/load/classic_fit.h"

#define RUNTIME "libgmonx.so"
#define LIBC "libc.so"
#define LINK_FIRST "put -lgmonx before -lc, and before any library, on its link line"

struct traces {
    bool counted;
    uint64_t *addresses; /* in stacks */
    size_t count, capacity;
};

/* A pause, a reset or a fork can each leave time in a function whose call came before. */
static bool saw_every_call(const struct profile *profile)
{
    const uint32_t gaps = GMONFMT_PROCESS_RESET | GMONFMT_PROCESS_SPILLED;
    bool from_start = false;

    for (size_t i = 0; i < profile->process_count; i++) {
        const struct gmonfmt_process *record = &profile->processes[i].record;

        if (record->paused_ns || record->lost_calls || record->flags & gaps)
            return false;
        from_start |= record->pid && !(record->flags & GMONFMT_PROCESS_FORKED);
    }
    return from_start;
}

static struct traces *trace_images(const struct profile *profile)
{
    struct traces *traces = XCNEWVEC(struct traces, profile->image_count);

    for (size_t i = 0; i < profile->arc_count; i++)
        traces[profile->arcs[i].callee.image].counted = true;
    for (size_t i = 0; i < profile->node_count; i++) {
        struct traces *own = &traces[profile->nodes[i].at.image];

        if (!own->counted)
            *ARRAY_PUSH(own->addresses, own->count, own->capacity) = profile->nodes[i].at.address;
    }
    return traces;
}

static bool has_libc_first(const struct object *object)
{
    size_t libc = linkage_needs(object, LIBC);

    return libc > 0 && libc < linkage_needs(object, RUNTIME);
}

static void warn_of_bypass(const struct object *object, const struct object *executable,
                           const char *path, struct diagnostics *diagnostics)
{
    char *advice;

    if (executable && has_libc_first(executable))
        advice = xasprintf("%s loads libc before libgmonx, so glibc's mcount is used: " LINK_FIRST,
                           executable->path);
    else if (!linkage_needs(object, RUNTIME))
        advice = xstrdup("it is not linked with libgmonx: add -lgmonx to its link line");
    else
        advice = xstrdup("its calls of mcount did not reach this profile: try gprofx record");
    warning(diagnostics, "%s: built with -pg, but no calls were counted, though its code ran; %s",
            path, advice);
    free(advice);
}

/* A library may be linked with the runtime for its interface, or in a build that wants only time.
 */
static void warn_of_missing_hooks(const struct object *object, const char *path, bool expected,
                                  struct diagnostics *diagnostics)
{
    if (hooks_lost_to_lto(object))
        warning(diagnostics,
                "%s: its calls were not counted: it was compiled with -pg and -flto, but linked "
                "without -pg; add -pg to its link line",
                path);
    else if (expected && linkage_needs(object, RUNTIME) && !linkage_mentions(object, "gmonx_") &&
             !linkage_mentions(object, "moncontrol"))
        warning(diagnostics,
                "%s: its calls were not counted: it is linked with libgmonx, but has no call of "
                "mcount; give -pg when compiling it and, with -flto, when linking it too",
                path);
}

/* An image in no stack is in no report, so it is not worth a search, nor a word if it is gone. */
static void check_idle_image(const struct profile_image *image, bool expected,
                             struct diagnostics *diagnostics)
{
    const char *cause;
    struct object *object = object_open(image->path, &cause);

    if (object && object_match(object, image) == OBJECT_SAME &&
        !linkage_mentions(object, "mcount") && !linkage_mentions(object, "__fentry__"))
        warn_of_missing_hooks(object, image->path, expected, diagnostics);
    object_close(object);
}

void warn_of_lost_calls(struct image_set *images, const struct profile *profile,
                        struct diagnostics *diagnostics)
{
    if (!saw_every_call(profile))
        return;

    struct traces *traces = trace_images(profile);
    for (uint32_t i = 0; i < profile->image_count; i++) {
        const struct profile_image *recorded = &profile->images[i];
        bool expected = profile->arc_count > 0;

        if (traces[i].counted || !profile_image_has_file(recorded))
            continue;
        if (traces[i].count == 0) {
            check_idle_image(recorded, expected, diagnostics);
            continue;
        }

        struct image *image = image_set_get(images, i);
        const struct object *object = image_object(image);
        if (object && !image_is_instrumented(image))
            warn_of_missing_hooks(object, recorded->path, expected, diagnostics);
        else if (object &&
                 hooks_passed(object, image_symbols(image), traces[i].addresses, traces[i].count))
            warn_of_bypass(object, image_object(image_set_get(images, profile->executable)),
                           recorded->path, diagnostics);
    }
    for (uint32_t i = 0; i < profile->image_count; i++)
        free(traces[i].addresses);
    free(traces);
}

void warn_of_glibc_runtime(const struct profile *profile, const struct object *executable,
                           struct diagnostics *diagnostics)
{
    uint64_t outside = 0;

    if (!executable || !executable->has_interpreter || profile->process_count > 0 ||
        !classic_is_from_libc(profile))
        return;
    for (size_t i = 0; i < profile->arc_count; i++) {
        uint64_t callee = profile->arcs[i].callee.address;

        if (callee < profile->histograms->low || callee >= profile->histograms->high)
            outside += profile->arcs[i].count;
    }
    if (has_libc_first(executable))
        warning(diagnostics,
                "%s: this is glibc's profile, without the calls and time of libraries: %s loads "
                "libc before libgmonx; " LINK_FIRST,
                profile->sources[0].path, executable->path);
    else if (outside > 0)
        warning(diagnostics,
                "%s: %ju call%s went to code outside %s, which glibc's profiles do not cover; to "
                "see libraries, " LINK_FIRST,
                profile->sources[0].path, (uintmax_t)outside, outside == 1 ? "" : "s",
                executable->path);
}
