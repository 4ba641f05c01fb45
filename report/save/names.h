/* An image's functions as a report would lay them out, to be carried in a profile. */
#ifndef REPORT_SAVE_NAMES_H
#define REPORT_SAVE_NAMES_H

#include "gmonfmt/writer.h"
#include "report/code/span.h"

struct names {
    struct image *image;
    struct span_list list; /* covers every address */
    struct symbol *folded;
    size_t folded_count;
    bool *wanted;        /* parallel to the spans */
    uint64_t *positions; /* the addresses whose source lines are wanted, with repeats */
    size_t position_count, position_capacity;
};

/* A share of the samples of classic histograms. */
struct function_time {
    uint64_t address, ns, hits;
};

struct names *names_create(struct image *image);
void names_free(struct names *names);

/* False for an image that is missing or has changed. */
bool names_are_known(const struct names *names);

/* Has names_write include what a report needs to name this address. */
void names_want(struct names *names, uint64_t address);

/* The same for its source line and the calls inlined there. */
void names_want_position(struct names *names, uint64_t address);

/* Writes the symbols wanted since the last call, for the image that the file numbers so. */
void names_write(struct names *names, struct gmonfmt_writer *writer, uint32_t image_number,
                 bool with_lines);

/* The time in the profile's histograms by function, in an array to be freed. `names` are the
 * executable's. */
struct function_time *names_share_histograms(struct names *names, const struct profile *profile,
                                             size_t *count);

#endif
