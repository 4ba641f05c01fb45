/* Inclusive time from the tree of stacks. A sample counts once for each function, cycle and arc
 * on its stack, however often recursion repeats them. */
#include "report/base/array.h"
#include "report/graph/cycles.h"
#include "report/graph/timing.h"

#include <math.h>

struct frame_time {
    bool flows;   /* the time filter lets this frame's time through */
    double below; /* in this frame and all that it called */
    double own;   /* the part of that spent in this frame's function, at any depth */
};

static struct frame_time *find_flowing_frames(const struct graph *graph,
                                              const enum verdict *verdicts)
{
    struct frame_time *times = XCNEWVEC(struct frame_time, graph->frame_count);

    for (size_t i = 0; i < graph->frame_count; i++) {
        const struct frame *frame = &graph->frames[i];
        enum verdict verdict = verdict_on(verdicts, frame->function);
        bool inherited = frame->parent != NO_INDEX && times[frame->parent].flows;

        times[i].flows = inherited ? verdict != VERDICT_VETOED : verdict == VERDICT_WANTED;
    }
    return times;
}

static void add_share(struct share *share, const struct frame_time *time)
{
    share->self += time->own;
    share->children += fmax(time->below - time->own, 0);
}

/* Hands a frame's time outwards. All its inner frames have done so already. */
static void finish_frame(struct timing *timing, const struct graph *graph, struct frame_time *times,
                         size_t index)
{
    const struct frame *frame = &graph->frames[index];
    const struct frame_time *time = &times[index];
    bool passes = frame->parent != NO_INDEX && times[frame->parent].flows;
    uint32_t unit = unit_node(graph, frame->function);

    if (frame->outer != NO_INDEX && times[frame->outer].flows)
        times[frame->outer].own += time->own;
    else
        add_share(&timing->propagated[frame->function], time);

    /* A stack that has left a cycle cannot enter it again. */
    if (unit != frame->function && !(passes && arc_is_recursive(graph, &graph->arcs[frame->arc])))
        timing->propagated[unit].children += time->below;
    if (passes) {
        times[frame->parent].below += time->below;
        if (!frame->repeats_arc)
            add_share(&timing->arcs[frame->arc], time);
    }
}

/* Until now a cycle's `children` has held all its time. */
static void split_cycles(struct timing *timing, const struct graph *graph)
{
    for (size_t i = 0; i < graph->cycle_count; i++) {
        struct share *share = &timing->propagated[graph->function_count + i];

        for (size_t j = 0; j < graph->cycles[i].member_count; j++)
            share->self += timing->propagated[graph->cycles[i].members[j]].self;
        share->children -= share->self;
    }
}

void timing_measure(struct timing *timing, const struct graph *graph, struct timing_filters filters,
                    bool in_hits)
{
    struct frame_time *times = find_flowing_frames(graph, filters.time);

    for (size_t i = graph->frame_count; i-- > 0;) {
        const struct frame *frame = &graph->frames[i];
        double self = in_hits ? (double)frame->self_hits : frame->self_ticks;

        if (verdict_on(filters.self, frame->function) != VERDICT_WANTED)
            self = 0;
        timing->whole[frame->function].self += self;
        if (!times[i].flows)
            continue;
        times[i].below += self;
        times[i].own += self;
        timing->total += self;
        finish_frame(timing, graph, times, i);
    }
    split_cycles(timing, graph);
    for (size_t i = 0; i < graph->function_count; i++)
        timing->whole[i].children = timing->propagated[i].children;
    free(times);
}
