/* Groups the graph's rows by source file and line. */
#include "compat/gprof/listing/source_files.h"

#include "report/base/array.h"
#include "report/code/code_map.h"

#include <sys/param.h>

static int compare_lines(const void *left_pointer, const void *right_pointer)
{
    const struct counted_line *left = left_pointer, *right = right_pointer;

    return strcmp(left->path, right->path)
               ?: COMPARE(left->line, right->line) ?: COMPARE(left->function, right->function);
}

static int compare_files(const void *left_pointer, const void *right_pointer)
{
    const struct source_file *left = left_pointer, *right = right_pointer;

    return COMPARE(right->first_mention, left->first_mention) ?: strcmp(left->path, right->path);
}

/* One for each row that has a file, sorted. */
static struct counted_line *list_rows(const struct listing *listing, size_t *count)
{
    const struct graph *graph = listing->graph;
    struct counted_line *rows = XNEWVEC(struct counted_line, graph->function_count);

    *count = 0;
    for (uint32_t i = 0; i < graph->function_count; i++) {
        struct counted_line row = {.function = i, .calls = vertex_calls(listing->model, i)};

        row.path = function_file(listing->code, i, &row.line);
        if (row.path && row.line && i < listing->code->map->real_count &&
            listing->model->functions[i].shown)
            rows[(*count)++] = row;
    }
    qsort(rows, *count, sizeof *rows, compare_lines);
    return rows;
}

/* The file's lines take the place of its rows, which are never fewer. */
static void add_row(struct source_file *file, struct counted_line row)
{
    file->calls += row.calls;
    if (file->line_count && file->lines[file->line_count - 1].line == row.line)
        file->lines[file->line_count - 1].calls += row.calls;
    else
        file->lines[file->line_count++] = row;
}

struct source_files source_files_list(const struct listing *listing)
{
    enum verdict *verdicts =
        judge_functions(listing->code, &listing->options->source, false, listing->diagnostics);
    size_t row_count, capacity = 0;
    struct source_files result = {.lines = list_rows(listing, &row_count)};
    struct source_file *file = NULL;

    for (struct counted_line *row = result.lines; row < result.lines + row_count; row++) {
        uint64_t mention = (uint64_t)listing->code->functions[row->function].image << 32 |
                           listing->code->map->starts[row->function]->order;

        if (!file || strcmp(file->path, row->path) != 0) {
            file = ARRAY_PUSH(result.files, result.count, capacity);
            *file = (struct source_file){row->path, row, .first_mention = mention};
        }
        file->first_mention = MIN(file->first_mention, mention);
        if (verdicts[row->function] == VERDICT_WANTED)
            add_row(file, *row);
    }
    if (result.count)
        qsort(result.files, result.count, sizeof *result.files, compare_files);
    free(verdicts);
    return result;
}

void source_files_free(struct source_files *files)
{
    free(files->files);
    free(files->lines);
}
