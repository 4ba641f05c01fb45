/* The few lines that lead a report: how much time there was, how much of it the tables hold, and
 * in which images. No line here looks like a row of gprof's tables. */
#include "report/base/array.h"
#include "report/base/escape.h"
#include "report/graph/notes.h"
#include "report/text/listing.h"

#include <inttypes.h>
#include <math.h>

/* With fewer, a share of a tenth is uncertain by a third of itself. */
#define FEW_SAMPLES 100
#define MAX_IMAGES 12

static double percent(double part, double whole)
{
    return whole > 0 ? fmin(100 * part / whole, 100) : 0;
}

static void print_title(FILE *out, const struct graph *graph)
{
    const struct profile *profile = graph->profile;
    uint64_t threads = 0;

    for (size_t i = 0; i < profile->thread_count; i++)
        threads += profile->threads[i].threads;
    fputs("Profile of ", out);
    print_escaped(out, profile->executable < graph->image_count
                           ? graph->images[profile->executable].label
                           : profile->processes[0].command);
    fprintf(out, ": %zu %s, %" PRIu64 " %s\n\n", profile->process_count,
            profile->process_count == 1 ? "process" : "processes", threads,
            threads == 1 ? "thread" : "threads");
}

static void print_sampling(FILE *out, const struct graph *graph)
{
    double running = graph->cpu_seconds - graph->paused_seconds;
    double unsampled = running - graph->sampled_seconds;

    fprintf(out, "  CPU time  %9.2f s  user + system\n", graph->cpu_seconds);
    fprintf(out, "  sampled   %9.2f s  %.1f%% of that, in %" PRIu64 " %s", graph->sampled_seconds,
            percent(graph->sampled_seconds, graph->cpu_seconds), graph->hits,
            graph->hits == 1 ? "sample" : "samples");
    if (graph->hits && graph->sampled_seconds > 0)
        fprintf(out, " at %.0f Hz", (double)graph->hits / graph->sampled_seconds);
    fputc('\n', out);
    if (graph->paused_seconds > 0)
        fprintf(out, "  paused    %9.2f s  %.1f%%, not in the tables\n", graph->paused_seconds,
                percent(graph->paused_seconds, graph->cpu_seconds));
    if (unsampled >= 0.005)
        fprintf(out, "  unsampled %9.2f s  %.1f%%, not in the tables\n", unsampled,
                percent(unsampled, graph->cpu_seconds));
    fprintf(out, "  overhead  %9.2f s  %.1f%% of the sampled time, spent on profiling itself\n",
            graph->overhead_seconds, percent(graph->overhead_seconds, graph->sampled_seconds));
    fprintf(out, "  Totals are %s.\n",
            graph->measured ? "measured from sampled stacks" : "estimated from call counts");
}

static void print_notes(FILE *out, const struct graph *graph)
{
    struct diagnostics notes = {0};
    double cut_seconds = 0;

    graph_note_losses(graph, &notes);
    for (size_t i = 0; i < graph->frame_count; i++)
        if (graph->frames[i].cut)
            cut_seconds += graph->frames[i].total_seconds;
    if (percent(cut_seconds, graph->sampled_seconds) >= 0.05)
        warning(&notes, "%.1f%% of the time is in truncated stacks, whose outer callers miss it",
                percent(cut_seconds, graph->sampled_seconds));
    if (graph->hits < FEW_SAMPLES)
        warning(&notes, "%s; run longer, or raise GMONX_HZ",
                graph->hits ? "so few samples give only rough times" : "no sample was taken");
    for (size_t i = 0; i < notes.warning_count; i++)
        fprintf(out, "  Note: %s.\n", notes.warnings[i]);
    diagnostics_free(&notes);
}

static int compare_images(const void *left_pointer, const void *right_pointer)
{
    const struct graph_image *left = left_pointer, *right = right_pointer;

    return COMPARE(right->self_seconds, left->self_seconds) ?: strcmp(left->label, right->label);
}

static void print_image(FILE *out, const struct graph *graph, double seconds, const char *label)
{
    fprintf(out, "  %8.1f%% %9.2f s  ", percent(seconds, graph->sampled_seconds), seconds);
    print_escaped(out, label);
    fputc('\n', out);
}

static void print_images(FILE *out, const struct graph *graph)
{
    struct graph_image *images = XDUPVEC(struct graph_image, graph->images, graph->image_count);
    size_t count = 0;
    double rest = 0;

    qsort(images, graph->image_count, sizeof *images, compare_images);
    fputs("\nTime by image:\n\n", out);
    for (; count < graph->image_count && images[count].self_seconds > 0; count++) {
        if (count < MAX_IMAGES)
            print_image(out, graph, images[count].self_seconds, images[count].label);
        else
            rest += images[count].self_seconds;
    }
    if (count > MAX_IMAGES) {
        char *label = xasprintf("(%d more: see --view=image)", (int)(count - MAX_IMAGES));

        print_image(out, graph, rest, label);
        free(label);
    }
    free(images);
}

void print_summary(struct listing *listing)
{
    listing_start_report(listing);
    print_title(listing->out, listing->graph);
    print_sampling(listing->out, listing->graph);
    print_notes(listing->out, listing->graph);
    if (listing->graph->sampled_seconds > 0)
        print_images(listing->out, listing->graph);
    fputc('\n', listing->out);
    /* It shares a page with the report that it leads. */
    listing->started = false;
}
