/* How much time there was, how much of it the tables hold, and in which images. No line here looks
 * like a row of gprof's tables. */
#include "report/view/summary.h"

#include "report/base/escape.h"

#include <inttypes.h>

#define MAX_IMAGES 12

struct image_row {
    const char *label;
    double seconds;
};

static double percent(double part, double whole)
{
    return whole > 0 ? fmin(100 * part / whole, 100) : 0;
}

static void print_title(FILE *out, const struct model *model)
{
    const struct profile *profile = model->profile;
    uint64_t threads = profile_facts(profile).threads;

    fputs("Profile of ", out);
    print_escaped(out, profile->executable == NO_INDEX ? program_command(model->code)
                                                       : program_name(model->code));
    fprintf(out, ": %zu %s, %" PRIu64 " %s\n\n", profile->process_count,
            profile->process_count == 1 ? "process" : "processes", threads,
            threads == 1 ? "thread" : "threads");
}

static void print_sampling(FILE *out, const struct model *model)
{
    struct cost sampled = model->sampled;
    bool of_cpu = model->options.measure == &measures[MEASURE_CPU];
    double unsampled = model->cpu_seconds - model->paused_seconds - sampled.seconds;

    fprintf(out, "  CPU time  %9.2f s  user + system\n", model->cpu_seconds);
    fprintf(out, "  sampled   %9.2f s  ", sampled.seconds);
    if (of_cpu)
        fprintf(out, "%.1f%% of that", percent(sampled.seconds, model->cpu_seconds));
    else
        fprintf(out, "of %s", model->options.measure->noun);
    fprintf(out, ", in %" PRIu64 " %s", sampled.hits, sampled.hits == 1 ? "sample" : "samples");
    if (of_cpu && sampled.hits && sampled.seconds > 0)
        fprintf(out, " at %.0f Hz", (double)sampled.hits / sampled.seconds);
    fputc('\n', out);
    if (model->paused_seconds > 0)
        fprintf(out, "  paused    %9.2f s  %.1f%%, not in the tables\n", model->paused_seconds,
                percent(model->paused_seconds, model->cpu_seconds));
    if (of_cpu && unsampled >= 0.005)
        fprintf(out, "  unsampled %9.2f s  %.1f%%, not in the tables\n", unsampled,
                percent(unsampled, model->cpu_seconds));
    fprintf(out, "  overhead  %9.2f s  %.1f%% of the sampled time, spent on profiling itself%s\n",
            model->overhead.seconds, percent(model->overhead.seconds, sampled.seconds),
            model->overhead.seconds > 0 ? "; not in the tables" : "");
    if (model->filter) {
        fprintf(out, "  chosen    %9.2f s  by ", model->whole.seconds);
        print_escaped(out, model->filter);
        fputs("; percentages are of that\n", out);
    }
    fprintf(out, "  Totals are %s.\n",
            model->measured ? "measured from sampled stacks" : "estimated from call counts");
}

static int compare_images(const void *left_pointer, const void *right_pointer)
{
    const struct image_row *left = left_pointer, *right = right_pointer;

    return COMPARE(right->seconds, left->seconds) ?: strcmp(left->label, right->label);
}

static void print_image(FILE *out, const struct model *model, struct image_row image)
{
    fprintf(out, "  %8.1f%% %9.2f s  ", model_percent(model, image.seconds), image.seconds);
    print_escaped(out, image.label);
    fputc('\n', out);
}

static void print_images(FILE *out, const struct model *model)
{
    struct image_row *images = XNEWVEC(struct image_row, model->profile->image_count);
    struct cost *costs = image_costs(model);
    size_t count = 0;
    double rest = 0;

    for (size_t i = 0; i < model->profile->image_count; i++)
        if (costs[i].seconds > 0)
            images[count++] = (struct image_row){model->code->image_labels[i], costs[i].seconds};
    qsort(images, count, sizeof *images, compare_images);
    fputs("\nTime by image:\n\n", out);
    for (size_t i = 0; i < count; i++) {
        if (i < MAX_IMAGES)
            print_image(out, model, images[i]);
        else
            rest += images[i].seconds;
    }
    if (count > MAX_IMAGES) {
        char *label = xasprintf("(%d more: see --view=image)", (int)(count - MAX_IMAGES));

        print_image(out, model, (struct image_row){label, rest});
        free(label);
    }
    free(costs);
    free(images);
}

void print_summary(FILE *out, const struct model *model)
{
    print_title(out, model);
    print_sampling(out, model);
    for (size_t i = 0; i < model->notes.warning_count; i++) {
        fputs("  Note: ", out);
        print_escaped(out, model->notes.warnings[i]);
        fputs(".\n", out);
    }
    if (model->whole.seconds > 0)
        print_images(out, model);
    fputc('\n', out);
}
