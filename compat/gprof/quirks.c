/* GNU's policy, with its arithmetic on histograms: addresses count in units of two bytes, a bin's
 * edges are truncated, and its samples are divided by a width that is not. */
#include "compat/gprof/quirks.h"

#include <sys/param.h>

#define UNIT_BYTES 2

static double units_per_bin(const struct profile_histogram *histogram)
{
    uint64_t units = (histogram->high - histogram->low) / UNIT_BYTES;

    return histogram->bin_count ? (double)units / (double)histogram->bin_count : 0;
}

static uint64_t bin_bytes(const struct profile_histogram *histogram)
{
    return (uint64_t)units_per_bin(histogram) * UNIT_BYTES;
}

static void spread_samples(const struct profile_histogram *histogram, double weight,
                           struct span_list *list)
{
    double scale = units_per_bin(histogram);

    for (size_t i = 0; i < histogram->bin_count; i++) {
        if (!histogram->bins[i])
            continue;
        uint64_t low = histogram->low / UNIT_BYTES + (uint64_t)(scale * (double)i);
        uint64_t high = histogram->low / UNIT_BYTES + (uint64_t)(scale * (double)(i + 1));

        for (struct span *span = &list->spans[span_index_at(list, low * UNIT_BYTES)];
             span < list->spans + list->count && span->address / UNIT_BYTES < high; span++) {
            uint64_t from = MAX(low, span->address / UNIT_BYTES);
            uint64_t to = MIN(high, span->end / UNIT_BYTES);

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

const struct policy gnu_policy = {
    .list_spans = gnu_list_spans,
    .line_at = line_at,
    .spread_samples = spread_samples,
    .bin_bytes = bin_bytes,
    .accepts_misfit = true,
    .needs_symtab = true,
    .dotted_entries = true,
    .keeps_versions = true,
    .skips_external_weak = true,
    .drops_nameless = true,
    .numbers_unused = true,
    .first_rate_only = true,
    .hides_unentered_cycles = true,
    .index_omits_callers = true,
    .cuts_tags = true,
    .plain_symspecs = true,
    .unmatched_selects_all = true,
    .last_arc_spec_wins = true,
    .misses_calls = true,
    .uncalled_is_executed = true,
    .copies_source_bytes = true,
    .mixes_unknown_files = true,
    .careless_labels = true,
    .sums_by_line = true,
    .ordering_loses_function = true,
    .objects_by_first_symbol = true,
    .refuses_missing_data = true,
    .silent_on_estimate = true,
};
