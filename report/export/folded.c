/* Folded stacks, as flamegraph.pl and speedscope read them: "main;solve;step 4000", in
 * microseconds. */
#include "report/base/array.h"
#include "report/code/distinct.h"
#include "report/export/common.h"
#include "report/export/export.h"

/* The format has no quoting, so a semicolon is spelled as escape_text spells a control byte. */
static void print_name(FILE *out, const char *name)
{
    for (const char *stop; (stop = strchr(name, ';')); name = stop + 1)
        fprintf(out, "%.*s\\x3b", (int)(stop - name), name);
    fputs(name, out);
}

/* `path` has room for any stack. */
static void print_stack(FILE *out, const struct frame *frames, uint32_t leaf, char **names,
                        uint32_t *path)
{
    size_t depth = 0;

    for (uint32_t frame = leaf; frame != NO_INDEX; frame = frames[frame].parent)
        path[depth++] = frame;
    while (depth-- > 0) {
        if (frames[path[depth]].cut)
            fputs(CUT_STACK_NAME ";", out);
        print_name(out, names[frames[path[depth]].function]);
        fputc(depth ? ';' : ' ', out);
    }
}

bool export_folded(FILE *out, const struct model *model, struct diagnostics *diagnostics)
{
    const struct stack_tree *stacks = model_stacks(model);
    char **names = distinct_function_names(model->code, BY_IMAGE);
    uint32_t *path = XCNEWVEC(uint32_t, stacks->count);

    warn_if_estimated(model, diagnostics);
    model_warn(model, false, NULL, diagnostics); /* the format has no comments */
    for (uint32_t i = 0; i < stacks->count; i++) {
        long long weight = microseconds(stacks->frames[i].self.seconds);

        if (weight > 0) {
            print_stack(out, stacks->frames, i, names, path);
            fprintf(out, "%lld\n", weight);
        }
    }
    free(path);
    free_names(names, model->code->function_count);
    return true;
}
