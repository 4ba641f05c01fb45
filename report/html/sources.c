/* Reads each file once, and marks the lines that go into the page. */
#include "report/html/sources.h"

#include "report/base/digits.h"

#include <sys/param.h>

struct carried_file {
    const char *path;
    struct source_text text;
    bool *carried;               /* by line, from 0; NULL until the file is read */
    struct diagnostics problems; /* of reading it, which are shown with it */
};

struct sources sources_create(const struct model *model, bool omit_text)
{
    return (struct sources){model, omit_text, source_lines_create(model),
                            .numbers = text_map_create()};
}

void sources_free(struct sources *sources)
{
    for (size_t i = 0; i < sources->count; i++) {
        source_text_free(&sources->files[i].text);
        diagnostics_free(&sources->files[i].problems);
        free(sources->files[i].carried);
    }
    free(sources->files);
    text_map_free(sources->numbers);
    source_lines_free(&sources->lines);
}

uint32_t sources_number(struct sources *sources, const char *path)
{
    if (!path)
        return NO_INDEX;

    const struct text_entry *entry = text_map_add(sources->numbers, path, sources->count);
    if (entry->value == sources->count)
        ARRAY_PUSH(sources->files, sources->count, sources->capacity)->path = entry->key;
    return entry->value;
}

static struct carried_file *read_file(struct sources *sources, const char *path, uint32_t function)
{
    const struct code *code = sources->model->code;
    uint32_t number = sources_number(sources, path);
    struct carried_file *file = &sources->files[number];

    if (file->carried)
        return file;
    if (sources->omit_text)
        warning(&file->problems, "%s: its text was left out by --omit-source", path);
    else
        source_text_read(code, path, code->functions[function].image, &file->text, &file->problems);
    file->carried = XCNEWVEC(bool, file->text.count);
    return file;
}

static void carry(struct carried_file *file, uint32_t first, uint32_t last)
{
    for (size_t line = MAX(first, 1); line <= MIN(last, file->text.count); line++)
        file->carried[line - 1] = true;
}

/* A function's code starts at its brace. If that begins a line, the heading is above it. */
static uint32_t find_start(const struct source_text *text, uint32_t first)
{
    size_t margin = first && first <= text->count ? strspn(text->lines[first - 1], " \t") : 0;

    if (!first || first > text->count || text->lines[first - 1][margin] != '{')
        return first;
    do
        first--;
    while (first && strspn(text->lines[first - 1], " \t") > margin);
    return MAX(first, 1);
}

/* Debug information does not say where a function ends. What is indented more than its first line
 * belongs to it, and so does a closing brace or "end" right below that line. */
static uint32_t find_end(const struct source_text *text, uint32_t first, uint32_t last)
{
    if (!first || last > text->count)
        return last;

    size_t margin = strspn(text->lines[first - 1], " \t");
    for (uint32_t line = last; line <= text->count; line++) {
        size_t indent = strspn(text->lines[line - 1], " \t");
        const char *start = text->lines[line - 1] + indent;

        if (indent == margin && (*start == '}' || strncasecmp(start, "end", 3) == 0))
            return line;
        if (*start && indent <= margin && line > last && !(*start == '{' && line == last + 1))
            break;
        if (*start)
            last = line;
    }
    return last;
}

struct source_range sources_add_function(struct sources *sources, uint32_t function)
{
    const struct source_lines *lines = &sources->lines;
    struct source_range range = {0};
    const char *home = function_file(sources->model->code, function, &range.first);

    range.file = sources_number(sources, home);
    if (function_total(sources->model, function).seconds == 0)
        return range;
    range.last = range.first;
    for (uint32_t i = lines->start[function]; i < lines->start[function + 1]; i++) {
        struct source_line source = lines->items[i].source;

        if (source.file)
            carry(read_file(sources, source.file, function), source.line, source.line);
        if (sources_number(sources, source.file) == range.file)
            range.last = MAX(range.last, source.line);
    }
    if (home) {
        struct carried_file *file = read_file(sources, home, function);

        range.last = find_end(&file->text, range.first, range.last);
        range.first = find_start(&file->text, range.first);
        carry(file, range.first, range.last);
    }
    return range;
}

/* The data's text has no control characters, so a tab divides it. */
static void write_line(struct json *json, size_t number, const char *text)
{
    char key[DIGITS_MAX + 1], *copy = xstrdup(text), *rest = copy;

    *put_count(key, number, 0) = '\0';
    json_open(json, key, '[');
    while (rest)
        json_text(json, NULL, strsep(&rest, "\t"));
    json_close(json, ']');
    free(copy);
}

void sources_write(struct json *json, const struct sources *sources)
{
    json_open(json, "files", '[');
    for (size_t i = 0; i < sources->count; i++) {
        const struct carried_file *file = &sources->files[i];

        json_open(json, NULL, '{');
        json_text(json, "path", file->path);
        json_texts(json, "problems", file->problems.warnings, file->problems.warning_count);
        json_open(json, "lines", '{');
        for (size_t line = 0; line < file->text.count; line++)
            if (file->carried[line])
                write_line(json, line + 1, file->text.lines[line]);
        json_close(json, '}');
        json_close(json, '}');
    }
    json_close(json, ']');
}
