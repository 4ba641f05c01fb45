/* Checks that two profiles can be compared, and prints the comparison. */
#include "report/diff/diff.h"

#include "report/diff/changes.h"
#include "report/image/image.h"

#include <stdlib.h>

/* A report can show a nameless image as one row. In a diff, all its functions would seem new. */
static bool check_names(const struct graph *graph, const char *path,
                        struct diagnostics *diagnostics)
{
    for (size_t i = 0; i < graph->function_count; i++) {
        uint32_t image = graph->functions[i].image;
        enum image_status status = image_status(image_set_get(graph->image_set, image));

        if (status == IMAGE_CHANGED || status == IMAGE_MISSING)
            return fail(diagnostics,
                        "%s: %s has %s since this profile was recorded, and its function names "
                        "with it. Before a rebuild, keep a profile with `gprofx --format=profile "
                        "--output=FILE`, or make it with `gprofx record`: both store the names",
                        path, graph->profile->images[image].path,
                        status == IMAGE_CHANGED ? "changed" : "gone");
    }
    return true;
}

bool diff_write(FILE *out, const struct graph *old_graph, const struct graph *new_graph,
                const struct diff_options *options, bool *regressed,
                struct diagnostics *diagnostics)
{
    if (!check_names(old_graph, options->old_path, diagnostics) ||
        !check_names(new_graph, options->new_path, diagnostics))
        return false;

    struct changes changes =
        changes_compute((const struct graph *[]){old_graph, new_graph}, options);
    (options->json ? changes_print_json : changes_print_text)(out, &changes);
    *regressed = changes.regressed;
    free(changes.items);
    return true;
}
