/* The rules by which addresses and specs become functions and arcs. The reporter follows a policy
 * and never knows whose it is: ours is below, and GNU gprof's is in compat/gprof/. */
#ifndef REPORT_CODE_POLICY_H
#define REPORT_CODE_POLICY_H

#include "report/base/text_map.h"
#include "report/code/code.h"

struct arc_filter;

struct policy {
    /* Chooses among an image's symbols, and says how far each reaches. */
    void (*list_spans)(struct image *image, const struct span_options *options,
                       struct span_list *list);

    /* The symbol of a span's function, or NULL to make none. `made` keeps new texts. */
    const char *(*name_span)(const struct span *span, const char *image_label,
                             struct text_map *made);
    bool (*line_at)(struct image *image, uint64_t address, struct source_line *source);
    double (*ticks_per_sample)(const struct profile_histogram *histogram, double ticks_per_second);

    /* Adds a histogram's samples, each worth `weight`, to the ticks of spans that leave no gap. */
    void (*spread_samples)(const struct profile_histogram *histogram, double weight,
                           struct span_list *list);

    /* Whether the bytes at an address look like a direct call, for -c. */
    bool (*finds_call)(const struct image_code *code, const struct code_range *section,
                       uint64_t address, uint64_t *target);

    /* As in symspec.h. */
    bool (*select)(const struct code *code, const char *text, bool *selected);
    const char *(*arc_slash)(const char *text);

    /* May change a finished filter; or NULL. */
    void (*amend_arc_filter)(struct arc_filter *filter, size_t function_count);
};

extern const struct policy mended_policy;

#endif
