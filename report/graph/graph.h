/* The merged graph: the profile by function, across images. Views and exports read only this.
 *
 * Indexes count from 0, and NO_INDEX means none. Times are in seconds. */
#ifndef REPORT_GRAPH_GRAPH_H
#define REPORT_GRAPH_GRAPH_H

#include "report/load/profile.h"

struct image_set;

struct graph_image {
    char *label; /* what follows "@": the file's name, with enough of its path to be unique */
    double self_seconds;
    uint64_t hits;
};

enum function_kind {
    FUNCTION_SYMBOL,
    FUNCTION_UNKNOWN,  /* an image's addresses outside every symbol, or all of a missing image */
    FUNCTION_OVERHEAD, /* the runtime's own time */
};

struct function {
    enum function_kind kind;
    uint32_t image;
    uint64_t address, size;
    const char *symbol; /* mangled, as the object file has it */
    bool local;
    bool counted;   /* a counted arc leads here; otherwise its calls are unknown, not 0 */
    uint64_t calls; /* over every arc into it, recursion included */
    uint64_t self_calls;
    double self_seconds;
    double total_seconds; /* measured, with recursion counted once; else gprof's estimate */
    uint64_t self_hits, total_hits; /* the samples behind those two figures */
};

struct arc {
    uint32_t caller, callee;
    bool counted; /* false for an arc seen only in stacks or in the code */
    uint64_t calls;
    double self_seconds, child_seconds; /* in the callee itself, and below it, through this arc */
    uint64_t hits;
};

/* A node in the tree of stacks by function. Without stacks, each sampled function is a root. */
struct frame {
    uint32_t function;
    uint32_t parent; /* precedes it; NO_INDEX for a root */
    bool cut;        /* a root only because the frames outside it are unknown */
    double self_seconds, total_seconds;
    uint64_t self_hits, total_hits;
};

struct graph {
    const struct profile *profile;
    struct image_set *image_set; /* for source lines */
    struct graph_image *images;  /* parallel to profile->images */
    struct function *functions;  /* those that the profile touches; with -z, all */
    struct arc *arcs;            /* one for each pair of functions */
    struct frame *frames;
    size_t image_count, function_count, arc_count, frame_count;
    bool measured; /* totals and arc times come from stacks, not from the estimate */
    bool complete; /* every process reached its normal end, or asked for the snapshot */
    double cpu_seconds, sampled_seconds, overhead_seconds, paused_seconds;
    uint64_t hits;
};

/* Demangled and without "@image"; worked out on first use. Raw: escape it before printing. */
const char *function_name(const struct graph *graph, uint32_t function);

/* The name for people: "@image" follows it outside the main executable, and it is escaped. */
const char *function_label(const struct graph *graph, uint32_t function);

/* Where the function is defined. Returns NULL if debug information does not say. */
const char *function_file(const struct graph *graph, uint32_t function, uint32_t *line);

/* The function that holds an address of the profile. */
uint32_t graph_function_at(const struct graph *graph, struct location location);

#endif
