/* -A: source files with execution counts in the margin, each followed by its busiest lines. */
#include "compat/gprof/listing/blocks.h"
#include "compat/gprof/listing/source_files.h"
#include "report/base/array.h"
#include "report/base/escape.h"
#include "report/base/output.h"
#include "report/code/source_file.h"

#include <inttypes.h>
#include <unistd.h>

#define MARGIN 16
#define ARROW " -> "

struct annotator {
    struct listing *listing;
    struct blocks blocks;
    uint64_t last_count; /* what -x repeats */
    size_t executable_lines, executed_lines;
};

/* The counts on one line, with commas between them. */
struct mark {
    char *text; /* NULL if there are none */
    uint64_t total, last;
};

static void add_count(struct mark *mark, uint64_t count, bool skip_repeats)
{
    mark->total += count;
    if (mark->text && skip_repeats && count == mark->last)
        return;

    char *text = xasprintf("%s%s%" PRIu64, mark->text ?: "", mark->text ? "," : "", count);
    free(mark->text);
    mark->text = text;
    mark->last = count;
}

/* A function's calls, then the counts of the basic blocks that start on the line. With -x, code
 * that continues an earlier block has that block's count. */
static struct mark make_mark(struct annotator *annotator, const struct counted_line *line)
{
    const struct function *function = &annotator->listing->code->functions[line->function];
    const struct block *block = &annotator->blocks.blocks[annotator->blocks.start[line->function]];
    const struct block *end =
        &annotator->blocks.blocks[annotator->blocks.start[line->function + 1]];
    bool all_lines = annotator->listing->options->all_lines;
    struct mark mark = {0};

    if (function->entry)
        add_count(&mark, line->calls, false);
    else if (all_lines && (block == end || block->address > function->address))
        add_count(&mark, annotator->last_count, false);
    for (; block < end; block++)
        add_count(&mark, block->count, all_lines);
    if (mark.text)
        annotator->last_count = mark.last;
    return mark;
}

static void print_margin(FILE *out, struct annotator *annotator, const struct counted_line *line)
{
    const struct listing *listing = annotator->listing;
    struct mark mark = line ? make_mark(annotator, line) : (struct mark){0};

    annotator->executable_lines += line != NULL;
    if (!mark.text) {
        fprintf(out, "%*s", MARGIN, "");
        return;
    }
    annotator->executed_lines += mark.total || listing->quirks->uncalled_is_executed;
    fprintf(out, "%*s" ARROW, MARGIN - (int)strlen(ARROW),
            mark.total < (uint64_t)listing->options->min_count ? "#####" : mark.text);
    free(mark.text);
}

/* Tabs and page breaks are layout; other control characters are escaped. */
static void print_source_line(FILE *out, char *line)
{
    for (char separator = '\t'; separator;) {
        char *end = line + strcspn(line, "\t\f");

        separator = *end;
        *end = '\0';
        print_escaped(out, line);
        fputc(separator ?: '\n', out);
        line = end + 1;
    }
}

static void copy_source_line(FILE *out, struct text_file *text)
{
    const char *line = text->bytes + text->offset, *end = strchrnul(line, '\n');
    size_t length = (size_t)(end - line) + (*end == '\n');

    fwrite(line, 1, length, out);
    text->offset += length ?: 1;
}

static void print_text(FILE *out, struct annotator *annotator, const struct source_file *file,
                       struct text_file *text)
{
    bool verbatim = annotator->listing->quirks->copies_source_bytes && !isatty(fileno(out));
    size_t next = 0;

    if (verbatim)
        text->offset = 0;
    for (uint32_t number = 1; text->offset < text->size; number++) {
        bool counted = next < file->line_count && file->lines[next].line == number;

        print_margin(out, annotator, counted ? &file->lines[next++] : NULL);
        if (verbatim)
            copy_source_line(out, text);
        else
            print_source_line(out, text_file_next_line(text));
    }
    if (text->is_binary)
        warning(annotator->listing->diagnostics, "%s: is shown only up to its first NUL byte",
                file->path);
    else if (next < file->line_count)
        warning(annotator->listing->diagnostics,
                "%s: has no line %" PRIu32 ", so it is not the text that was compiled", file->path,
                file->lines[next].line);
}

static int compare_by_calls(const void *left_pointer, const void *right_pointer)
{
    const struct counted_line *left = left_pointer, *right = right_pointer;

    return COMPARE(right->calls, left->calls) ?: COMPARE(left->line, right->line);
}

static void print_top_lines(FILE *out, struct source_file *file, long length)
{
    fprintf(out, "\n\nTop %ld Lines:\n\n     Line      Count\n\n", length);
    qsort(file->lines, file->line_count, sizeof *file->lines, compare_by_calls);
    for (size_t i = 0; i < file->line_count && i < (size_t)length && file->lines[i].calls; i++)
        fprintf(out, "%9" PRIu32 " %10" PRIu64 "\n", file->lines[i].line, file->lines[i].calls);
}

static void print_file(FILE *out, struct annotator *annotator, struct source_file *file,
                       struct text_file *text)
{
    annotator->executable_lines = annotator->executed_lines = 0;
    print_text(out, annotator, file, text);
    if (annotator->listing->options->table_length > 0)
        print_top_lines(out, file, annotator->listing->options->table_length);

    double lines = (double)annotator->executable_lines;
    fprintf(out,
            "\nExecution Summary:\n\n"
            "%9zu   Executable lines in this file\n"
            "%9zu   Lines executed\n"
            "%9.2f   Percent of the file executed\n\n"
            "%9" PRIu64 "   Total number of line executions\n"
            "%9.2f   Average executions per line\n",
            annotator->executable_lines, annotator->executed_lines,
            lines > 0 ? 100 * (double)annotator->executed_lines / lines : 100, file->calls,
            lines > 0 ? (double)file->calls / lines : 0);
}

static bool write_separate_file(struct annotator *annotator, struct source_file *file,
                                struct text_file *text)
{
    struct diagnostics *diagnostics = annotator->listing->diagnostics;
    char *path = concat(lbasename(file->path), "-ann", NULL);
    struct output output;
    bool written = output_open(&output, path, diagnostics);

    if (written) {
        print_file(output.stream, annotator, file, text);
        written = output_close(&output, true, diagnostics);
    }
    free(path);
    return written;
}

static void print_title(struct listing *listing, const char *path, bool first)
{
    if (!first)
        fputc('\n', listing->out);
    listing_start_report(listing);
    fputs("*** File ", listing->out);
    print_escaped(listing->out, path);
    fputs(":\n", listing->out);
}

/* libc's debug information alone gives files too, but none whose calls were counted. */
static bool knows_own_source(const struct listing *listing, const struct source_files *files)
{
    bool counted = false;
    uint32_t line;

    for (uint32_t i = 0; i < listing->code->function_count; i++) {
        if (is_counted(&listing->model->functions[i]) && function_file(listing->code, i, &line))
            return true;
        counted |= is_counted(&listing->model->functions[i]);
    }
    return !counted && files->count > 0;
}

bool print_annotated_source(struct listing *listing)
{
    struct annotator annotator = {listing, .blocks = blocks_create(listing)};
    struct source_files files = source_files_list(listing);
    bool written = true, first = true;

    if (!knows_own_source(listing, &files))
        warning(listing->diagnostics, "no source file is known: -A needs a program built with -g");
    for (size_t i = 0; written && i < files.count; i++) {
        struct source_file *file = &files.files[i];
        struct text_file text;

        if (!file->line_count || !(file->calls || listing->options->unused) ||
            !source_file_read(listing->code, file->path, &text, listing->diagnostics))
            continue;
        if (listing->options->separate_files) {
            written = write_separate_file(&annotator, file, &text);
        } else {
            print_title(listing, file->path, first);
            print_file(listing->out, &annotator, file, &text);
        }
        first = false;
        free(text.bytes);
    }
    source_files_free(&files);
    blocks_free(&annotator.blocks);
    return written;
}
