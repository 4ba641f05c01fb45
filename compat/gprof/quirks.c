/* GNU's policy, with its arithmetic on histograms: addresses count in words of two bytes, a bin's
 * edges are truncated, and its samples are divided by a width that is not. */
#include "compat/gprof/quirks.h"

#include "report/image/machine.h"
#include "report/model/arc_filter.h"

#include <elf.h>
#include <sys/param.h>

#define WORD_BYTES 2

static double words_per_bin(const struct profile_histogram *histogram)
{
    uint64_t words = (histogram->high - histogram->low) / WORD_BYTES;

    return histogram->bin_count ? (double)words / (double)histogram->bin_count : 0;
}

uint64_t gnu_bin_bytes(const struct profile_histogram *histogram)
{
    return (uint64_t)words_per_bin(histogram) * WORD_BYTES;
}

static void spread_samples(const struct profile_histogram *histogram, double weight,
                           struct span_list *list)
{
    double scale = words_per_bin(histogram);

    for (size_t i = 0; i < histogram->bin_count; i++) {
        if (!histogram->bins[i])
            continue;
        uint64_t low = histogram->low / WORD_BYTES + (uint64_t)(scale * (double)i);
        uint64_t high = histogram->low / WORD_BYTES + (uint64_t)(scale * (double)(i + 1));

        for (struct span *span = &list->spans[span_index_at(list, low * WORD_BYTES)];
             span < list->spans + list->count && span->address / WORD_BYTES < high; span++) {
            uint64_t from = MAX(low, span->address / WORD_BYTES);
            uint64_t to = MIN(high, span->end / WORD_BYTES);

            if (from < to)
                span->ticks += (double)(to - from) * (weight * (double)histogram->bins[i]) / scale;
        }
    }
}

/* libbfd's answer, which is wrong for some DWARF 5. A table from -S has no lines. */
static bool line_at(struct image *image, uint64_t address, struct source_line *source)
{
    const char *function;

    return image_symbols(image)->source != SYMBOLS_EXTERNAL &&
           image_bfd_line_at(image, address, source, &function);
}

/* A function keeps its "@@VERSION", and what lies outside every symbol is none. */
static const char *name_span(const struct span *span, const char *label, struct text_map *made)
{
    (void)label;
    (void)made;
    return span->name;
}

/* Every histogram counts at the rate of the first. */
static double ticks_per_sample(const struct profile_histogram *histogram, double ticks_per_second)
{
    (void)histogram;
    (void)ticks_per_second;
    return 1;
}

/* Only .text is read, and on x86-64 only calls forwards are found. */
static bool finds_call(const struct image_code *code, const struct code_range *section,
                       uint64_t address, uint64_t *target)
{
    return section->start == code->text.start &&
           machine_direct_transfer(code, section, address, target) &&
           (code->machine != EM_X86_64 || *target > address);
}

struct symspec gnu_parse_symspec(const char *text)
{
    return symspec_split(text, strrchr(text, ':'));
}

static bool select_functions(const struct code *code, const char *text, bool *selected)
{
    struct symspec spec = gnu_parse_symspec(text);
    bool any = false;

    for (uint32_t i = 0; i < code->function_count; i++)
        if ((!spec.function || strcmp(code->functions[i].symbol, spec.function) == 0) &&
            ((!spec.file && !spec.line) || symspec_matches_source(code, i, &spec)))
            any = selected[i] = true;
    symspec_free(&spec);
    return any;
}

static const char *arc_slash(const char *text)
{
    return strchr(text, '/');
}

/* Of two specs in one list with the same callers, the first is lost; and specs to keep whose
 * callers match nothing are as none at all. */
static void amend_arc_filter(struct arc_filter *filter, size_t function_count)
{
    filter->restricted = false;
    for (size_t i = 0; i < filter->count; i++) {
        const struct arc_pattern *last = &filter->patterns[i];

        for (struct arc_pattern *pattern = filter->patterns; pattern < last; pattern++)
            if (pattern->keeps == last->keeps &&
                memcmp(pattern->callers, last->callers, function_count) == 0)
                memset(pattern->callees, false, function_count);
        filter->restricted |= last->keeps && memchr(last->callers, true, function_count);
    }
}

const struct policy gnu_policy = {
    .list_spans = gnu_list_spans,
    .name_span = name_span,
    .line_at = line_at,
    .ticks_per_sample = ticks_per_sample,
    .spread_samples = spread_samples,
    .finds_call = finds_call,
    .select = select_functions,
    .arc_slash = arc_slash,
    .amend_arc_filter = amend_arc_filter,
};

const struct quirks *quirks_of(const struct code *code)
{
    static const struct quirks none = {0};
    static const struct quirks gnu = {
        .counts_nameless = true,
        .truncates_bins = true,
        .hides_unentered_cycles = true,
        .index_omits_callers = true,
        .cuts_tags = true,
        .arc_names_caller = true,
        .unmatched_selects_all = true,
        .uncalled_is_executed = true,
        .copies_source_bytes = true,
        .mixes_unknown_files = true,
        .careless_labels = true,
        .ordering_loses_function = true,
        .objects_by_first_symbol = true,
        .refuses_missing_data = true,
        .silent_on_estimate = true,
    };

    return code->policy == &gnu_policy ? &gnu : &none;
}

void gnu_adjust_options(struct options *options)
{
    options->images.dotted_entries = true;     /* ppc64 ELFv1 functions are called ".name" */
    options->images.skip_external_weak = true; /* in a table from -S */
    options->code.unused_too = true;           /* they take up numbers in the call graph */
    options->listing.by_line |= (options->listing.reports_on & REPORT_SUM) != 0;
}

bool gnu_check_images(const struct profile *profile, struct image_set *images,
                      struct diagnostics *diagnostics)
{
    enum symbol_source source = image_symbols(image_set_get(images, profile->executable))->source;

    return source == SYMBOLS_SYMTAB || source == SYMBOLS_EXTERNAL ||
           fail(diagnostics, "%s: has no symbols; gprofx without --compat reports on it",
                profile->images[profile->executable].path);
}
