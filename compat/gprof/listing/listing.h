/* What gprof's reports share: the filtered times, the entries' numbers, and how names are written.
 * Arrays by vertex hold the functions and then the cycles. */
#ifndef COMPAT_GPROF_LISTING_LISTING_H
#define COMPAT_GPROF_LISTING_LISTING_H

#include "compat/gprof/listing/timing.h"
#include "compat/gprof/quirks.h"
#include "report/base/digits.h"

#include <stdio.h>

#define TAG_MAX (DIGITS_MAX + sizeof "[]")
#define SUFFIX_MAX (sizeof " <cycle > " + 2 * TAG_MAX)

struct listing {
    FILE *out;
    const struct model *model;
    const struct profile *profile;
    const struct code *code;
    const struct graph *graph;
    const struct quirks *quirks;
    const struct listing_options *options;
    struct diagnostics *diagnostics;
    bool started; /* a report has been printed */

    /* For the flat profile, the call graph and its index; NULL if none of them is to be printed. */
    enum verdict *flat_verdicts;
    struct timing timing;
    char *names;         /* end to end, since each is printed a dozen times */
    size_t *name_start;  /* by function, and one more */
    uint32_t *by_name;   /* the functions in order of name, then address */
    uint32_t *name_rank; /* by function: its place in that order */

    /* NULL unless the entries are numbered. */
    uint32_t *by_number; /* the vertices in order of number */
    uint32_t *number;    /* by vertex, from 1 */
    bool *shown;         /* by vertex: the graph's filter lets it have an entry */
};

struct listing listing_create(FILE *out, const struct model *model,
                              const struct listing_options *options, bool tables, bool numbered,
                              struct diagnostics *diagnostics);
void listing_free(struct listing *listing);

/* Separates a report from the one before it. */
void listing_start_report(struct listing *listing);

/* Whether the call graph has an entry for the vertex. */
bool listing_has_entry(const struct listing *listing, uint32_t vertex);

/* "[7]", or "(7)" for a hidden vertex. Writes no NUL, and returns the end. */
char *listing_put_tag(const struct listing *listing, char *at, uint32_t vertex);

/* The function's label, with its source position if the options ask for that. */
static inline const char *listing_name(const struct listing *listing, uint32_t function)
{
    return listing->names + listing->name_start[function];
}

static inline size_t listing_name_length(const struct listing *listing, uint32_t function)
{
    return listing->name_start[function + 1] - listing->name_start[function] - 1;
}

/* What follows a name in the call graph: its cycle and its tag. */
char *listing_put_suffix(const struct listing *listing, char *at, uint32_t function);

/* The mangled name, with "@image" outside the executable. */
void listing_print_symbol(const struct listing *listing, uint32_t function);

/* A source file's name as the options want it. To be freed. */
char *listing_file_name(const struct listing *listing, const char *path);

/* What the samples count: seconds, unless a classic file says otherwise. To be freed. */
char *listing_unit(const struct listing *listing);

/* The line on what one sample stands for, out of `total` ticks. */
void listing_print_granularity(const struct listing *listing, double total, const char *unit);

void print_flat_profile(struct listing *listing);
void print_call_graph(struct listing *listing);
void print_index(struct listing *listing);
void print_execution_counts(struct listing *listing);
bool print_annotated_source(struct listing *listing);
void print_function_order(struct listing *listing);
bool print_file_order(struct listing *listing);

#endif
