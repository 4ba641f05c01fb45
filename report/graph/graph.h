/* The merged graph: the profile by function, across images. Views and exports read only this.
 *
 * Indexes count from 0, and NO_INDEX means none. Times are in seconds. */
#ifndef REPORT_GRAPH_GRAPH_H
#define REPORT_GRAPH_GRAPH_H

#include "report/profile/profile.h"

struct code_map;
struct image_set;
struct name_cache;
struct policy;

struct graph_image {
    char *label; /* what follows "@": the file's name, with enough of its path to be unique */
    double self_seconds;
    uint64_t hits;
};

enum function_kind {
    FUNCTION_SYMBOL,
    FUNCTION_UNKNOWN,  /* the addresses between two symbols, or all of a missing image */
    FUNCTION_OVERHEAD, /* the runtime's own time */
};

struct function {
    enum function_kind kind;
    uint32_t image;
    uint64_t address, size;
    const char *symbol; /* mangled, as the object file has it */
    bool local;
    bool entry;     /* calls arrive here: false for a function's later source lines under -l */
    bool counted;   /* a counted arc leads here; otherwise its calls are unknown, not 0 */
    uint64_t calls; /* over every arc into it, recursion included */
    uint64_t self_calls;
    double self_seconds;
    double total_seconds; /* measured, with recursion counted once; else gprof's estimate */
    uint64_t self_hits, total_hits; /* the samples behind those two figures */
    double self_ticks;
    uint32_t cycle; /* or NO_INDEX */
};

struct arc {
    uint32_t caller, callee;
    uint64_t calls;                     /* 0 for an arc seen only in stacks or in the code */
    double self_seconds, child_seconds; /* in the callee itself, and below it, through this arc */
    uint64_t hits : 63;                 /* all counts add up to less than 2^63 */
    bool sampled : 1;                   /* some stack passes through it */
};

/* A node in the tree of stacks by function. Without stacks, each sampled function is a root. */
struct frame {
    uint32_t function;
    uint32_t parent;  /* precedes it; NO_INDEX for a root */
    bool cut;         /* a root only because the frames outside it are unknown */
    bool repeats_arc; /* an outer frame was entered through the same arc */
    uint32_t arc;     /* from the parent's function; NO_INDEX for a root */
    uint32_t outer;   /* the nearest outer frame of the same function, or NO_INDEX */
    double self_seconds, total_seconds;
    uint64_t self_hits, total_hits;
    double self_ticks;
};

/* Two or more functions that each lead to all the others. */
struct cycle {
    uint32_t *members; /* in the order that a depth-first search meets them */
    size_t member_count;
    uint64_t inner_calls; /* from one member to another */
};

/* Function f's arcs, in order of first appearance, are arcs[start[f]] up to arcs[start[f + 1]]. */
struct adjacency {
    uint32_t *start, *arcs;
};

struct graph {
    const struct profile *profile;
    struct image_set *image_set; /* for source lines */
    struct graph_image *images;  /* parallel to profile->images */
    struct function *functions;  /* by image and address: those that the profile touches, or all */
    struct arc *arcs;            /* one for each pair of functions */
    struct frame *frames;
    struct cycle *cycles; /* by the address of their first member */
    size_t image_count, function_count, arc_count, frame_count, cycle_count;
    struct adjacency incoming, outgoing;
    uint32_t *units; /* by function, and the next by node: see cycles.h */
    uint64_t *node_calls;
    uint32_t *callees_first; /* every function, after all that it calls outside its cycle */
    bool measured;           /* totals and arc times come from stacks, not from the estimate */
    bool complete;           /* every process reached its normal end, or asked for the snapshot */
    double cpu_seconds, sampled_seconds, overhead_seconds, paused_seconds;
    uint64_t hits;

    /* A tick is the unit that time was recorded in: a classic sample, or else a nanosecond. Sums
     * of ticks are exact, so equal times tie. */
    double ticks_per_second;
    double ticks; /* all of them, those that the policy gives to no function included */

    const struct policy *policy;
    struct code_map *code;    /* behind graph_function_at */
    struct name_cache *names; /* behind function_name and function_label */
};

/* Demangled and without "@image"; worked out on first use. Raw: escape it before printing. */
const char *function_name(const struct graph *graph, uint32_t function);

/* The name for people: "@image" follows it outside the main executable, and it is escaped. */
const char *function_label(const struct graph *graph, uint32_t function);

/* Any symbol, such as an inlined function's, spelled as the graph's own are. Raw; to be freed. */
char *symbol_name(const struct graph *graph, const char *symbol);

/* Where the function is defined. Returns NULL if debug information does not say. */
const char *function_file(const struct graph *graph, uint32_t function, uint32_t *line);

/* The function that holds an address of the profile. */
uint32_t graph_function_at(const struct graph *graph, struct location location);

/* What one sample stands for, on average. */
static inline double graph_ticks_per_hit(const struct graph *graph)
{
    if (graph->hits)
        return graph->ticks / (double)graph->hits;
    return graph->profile->histogram_count ? 1 : 0;
}

/* Calls from other functions: what gprof prints as "calls". */
static inline uint64_t function_outside_calls(const struct function *function)
{
    return function->calls - function->self_calls;
}

/* Whether the arc stays inside one function or one cycle. */
static inline bool arc_is_recursive(const struct graph *graph, const struct arc *arc)
{
    return graph->units[arc->caller] == graph->units[arc->callee];
}

#endif
