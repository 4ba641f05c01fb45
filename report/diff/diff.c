/* Checks that two profiles can be compared, and prints the comparison. */
#include "report/diff/diff.h"

#include "report/diff/changes.h"
#include "report/image/image.h"

#include <stdlib.h>

/* A report can show a nameless image as one row. In a diff, all its functions would seem new. */
static bool check_names(const struct model *model, const char *path,
                        struct diagnostics *diagnostics)
{
    for (size_t i = 0; i < model->code->function_count; i++) {
        uint32_t image = model->code->functions[i].image;
        enum image_status status = image_status(image_set_get(model->code->images, image));

        if (status == IMAGE_CHANGED || status == IMAGE_MISSING)
            return fail(diagnostics,
                        "%s: %s has %s since this profile was recorded, and its function names "
                        "with it. Before a rebuild, keep a profile with `gprofx --format=profile "
                        "--output=FILE`, or make it with `gprofx record`: both store the names",
                        path, model->profile->images[image].path,
                        status == IMAGE_CHANGED ? "changed" : "gone or become unreadable");
    }
    return true;
}

bool diff_write(FILE *out, const struct model *old_model, const struct model *new_model,
                const struct diff_options *options, bool *regressed,
                struct diagnostics *diagnostics)
{
    if (!check_names(old_model, options->old_path, diagnostics) ||
        !check_names(new_model, options->new_path, diagnostics))
        return false;

    struct changes changes =
        changes_compute((const struct model *[]){old_model, new_model}, options);
    (options->json ? changes_print_json : changes_print_text)(out, &changes);
    if (options->json) {
        model_warn(old_model, true, options->old_path, diagnostics);
        model_warn(new_model, true, options->new_path, diagnostics);
    }
    *regressed = changes.regressed;
    free(changes.items);
    return true;
}
