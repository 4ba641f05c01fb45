/* Unrolls the estimate into a tree, path by path. */
#include "report/model/estimate.h"

#include <math.h>

/* Bounds the tree, and the work. */
#define MOST_STEPS 2000000

struct path {
    double share; /* of its last function */
    uint32_t function;
    uint32_t frame; /* the innermost that is not hidden, or NO_INDEX */
    uint16_t depth;
    bool in_focus, cut;
};

struct unrolling {
    const struct estimate *estimate;
    const struct stack_tree *sampled;
    uint32_t *first;       /* by function: its root in `sampled`, or NO_INDEX */
    uint32_t *next;        /* by sampled frame: the next under the same root */
    uint32_t *copies;      /* by sampled frame: its latest copy */
    double *dealt;         /* by sampled frame: the hits given out, so that rounding loses none */
    double (*unplaced)[2]; /* by function, and whether in focus: what no path has reached */
    struct stack_tree tree;
    struct path *paths;
    size_t path_count, path_capacity, steps;
};

static void link_sampled_frames(struct unrolling *unrolling)
{
    const struct stack_tree *sampled = unrolling->sampled;
    uint32_t *roots = XNEWVEC(uint32_t, sampled->count);

    for (size_t i = 0; i < unrolling->estimate->graph->function_count; i++)
        unrolling->first[i] = NO_INDEX;
    for (uint32_t i = 0; i < sampled->count; i++)
        roots[i] = sampled->frames[i].parent == NO_INDEX ? i : roots[sampled->frames[i].parent];
    for (uint32_t i = sampled->count; i-- > 0;) {
        uint32_t *first = &unrolling->first[sampled->frames[roots[i]].function];

        unrolling->next[i] = *first;
        *first = i;
    }
    free(roots);
}

static double path_seconds(const struct path *path, struct flow flow)
{
    return path->share * (path->in_focus ? flow.all : flow.in_focus);
}

/* Gives the path its part of its function's own time, inlined functions and all. */
static void copy_own_time(struct unrolling *unrolling, const struct path *path)
{
    const struct estimated_function *function = &unrolling->estimate->functions[path->function];
    const struct frame *sampled = unrolling->sampled->frames;
    uint32_t root = unrolling->first[path->function];
    double seconds = path_seconds(path, function->own) + path_seconds(path, function->inherited);

    for (uint32_t i = root; seconds > 0 && i != NO_INDEX; i = unrolling->next[i]) {
        double part = seconds / sampled[root].total.seconds, before = round(unrolling->dealt[i]);

        unrolling->copies[i] =
            i == root ? path->frame
                      : stack_tree_add(&unrolling->tree, unrolling->copies[sampled[i].parent],
                                       sampled[i].function, false);
        unrolling->dealt[i] += part * (double)sampled[i].self.hits;
        unrolling->steps++;
        cost_add(&unrolling->tree.frames[unrolling->copies[i]].self,
                 (struct cost){part * sampled[i].self.seconds,
                               (uint64_t)(round(unrolling->dealt[i]) - before)});
    }
}

/* `path.frame` is still that of the callers. */
static void add_path(struct unrolling *unrolling, struct path path)
{
    if (!unrolling->estimate->model->functions[path.function].hidden) {
        path.frame = stack_tree_add(&unrolling->tree, path.frame, path.function, path.cut);
        copy_own_time(unrolling, &path);
    }
    *ARRAY_PUSH(unrolling->paths, unrolling->path_count, unrolling->path_capacity) = path;
}

static void add_callees(struct unrolling *unrolling, struct path outer)
{
    const struct estimate *estimate = unrolling->estimate;
    const struct graph *graph = estimate->graph;

    for (uint32_t i = graph->outgoing.start[outer.function];
         i < graph->outgoing.start[outer.function + 1]; i++) {
        const struct arc *arc = &graph->arcs[graph->outgoing.arcs[i]];
        struct path path = {outer.share * estimate_share(estimate, arc),
                            arc->callee,
                            outer.frame,
                            outer.depth + 1,
                            outer.in_focus || estimate->model->functions[arc->callee].focused,
                            outer.cut};

        if (path_seconds(&path, estimate->functions[arc->callee].total) >
                THINNEST_PATH * estimate->model->whole.seconds &&
            unrolling->steps < MOST_STEPS && outer.depth < DEEPEST_PATH) {
            unrolling->steps += 1 + adjacency_count(&graph->outgoing, arc->callee);
            add_path(unrolling, path);
        } else {
            unrolling->unplaced[arc->callee][path.in_focus] += path.share;
        }
    }
}

struct stack_tree estimate_stacks(const struct estimate *estimate, const struct stack_tree *sampled)
{
    size_t count = estimate->graph->function_count;
    struct unrolling unrolling = {
        .estimate = estimate,
        .sampled = sampled,
        .first = XNEWVEC(uint32_t, count),
        .next = XNEWVEC(uint32_t, sampled->count),
        .copies = XNEWVEC(uint32_t, sampled->count),
        .dealt = XCNEWVEC(double, sampled->count),
        .unplaced = xcalloc(count, sizeof *unrolling.unplaced),
    };

    link_sampled_frames(&unrolling);
    for (size_t rank = 0; rank < count; rank++) {
        uint32_t function = estimate->order[rank];
        bool called = estimate->functions[function].forward_calls > 0;

        if (!called)
            unrolling.unplaced[function][estimate->model->functions[function].focused] = 1;
        for (int in_focus = 0; in_focus <= 1; in_focus++) {
            struct path path = {
                unrolling.unplaced[function][in_focus], function, NO_INDEX, 1, in_focus, called};

            if (path_seconds(&path, estimate->functions[function].total) > 0)
                add_path(&unrolling, path);
        }
        for (size_t i = 0; i < unrolling.path_count; i++)
            add_callees(&unrolling, unrolling.paths[i]);
        unrolling.path_count = 0;
    }
    stack_tree_finish(&unrolling.tree);
    free(unrolling.first);
    free(unrolling.next);
    free(unrolling.copies);
    free(unrolling.dealt);
    free(unrolling.unplaced);
    free(unrolling.paths);
    return unrolling.tree;
}
