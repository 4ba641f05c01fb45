/* Parses and matches symspecs. gprof's grammar is file, function, line, file:function or
 * file:line; ours adds demangled names and an "@image" suffix. */
#include "report/code/symspec.h"

#include "report/base/array.h"
#include "report/code/distinct.h"
#include "report/code/policy.h"
#include "report/code/short_names.h"

#include <ctype.h>

static char *copy_unless_empty(const char *text, size_t length)
{
    return length ? xstrndup(text, length) : NULL;
}

/* The colon after a file's name. In a C++ name, "::" and "[abi:cxx11]" are no such thing. */
static const char *file_colon(const char *text)
{
    for (const char *at = text; *(at += strcspn(at, ":[")) == ':'; at += 2)
        if (at[1] != ':')
            return at;
    return NULL;
}

/* The "@" before an image's name. A PLT stub's "@plt" is part of its own. */
static char *image_mark(char *text)
{
    char *mark = strchr(text, '@');

    if (mark && strncmp(mark, "@plt", 4) == 0 && (mark[4] == '\0' || mark[4] == '@'))
        return strchr(mark + 1, '@');
    return mark;
}

static void parse_function_or_line(struct symspec *spec, const char *text)
{
    if (isdigit((unsigned char)*text)) {
        unsigned long line = strtoul(text, NULL, 10);

        spec->line = line < UINT32_MAX ? (uint32_t)line : UINT32_MAX;
    } else {
        spec->function = copy_unless_empty(text, strlen(text));
    }
}

struct symspec symspec_split(const char *text, const char *colon)
{
    struct symspec spec = {0};

    if (colon) {
        spec.file = copy_unless_empty(text, (size_t)(colon - text));
        parse_function_or_line(&spec, colon + 1);
    } else if (strchr(text, '.')) {
        spec.file = xstrdup(text);
    } else {
        parse_function_or_line(&spec, text);
    }
    return spec;
}

struct symspec symspec_parse(const char *text)
{
    char *rest = xstrdup(text), *mark = image_mark(rest), *image = NULL;

    if (mark) {
        image = copy_unless_empty(mark + 1, strlen(mark + 1));
        *mark = '\0';
    }

    struct symspec spec = symspec_split(rest, file_colon(rest));
    spec.image = image;
    free(rest);
    return spec;
}

void symspec_free(struct symspec *spec)
{
    free(spec->file);
    free(spec->function);
    free(spec->image);
}

const char *symspec_arc_slash(const char *text)
{
    static const char keyword[] = "::operator";
    const size_t length = sizeof keyword - 1, bare_length = length - 2;

    for (const char *slash = strchr(text, '/'); slash; slash = strchr(slash + 1, '/')) {
        size_t before = (size_t)(slash - text);
        bool in_name = (before >= length && strncmp(slash - length, keyword, length) == 0) ||
                       (before == bare_length && strncmp(text, keyword + 2, bare_length) == 0);

        if (!in_name)
            return slash;
    }
    return NULL;
}

/* Whether `text` is `stem`, alone or followed by one of `separators` and more. */
static bool has_stem(const char *text, const char *stem, const char *separators)
{
    size_t length = strlen(stem);

    return strncmp(text, stem, length) == 0 && strchr(separators, text[length]);
}

/* Whether `tail` is the path, or its last components. */
static bool path_ends_with(const char *path, const char *tail)
{
    size_t length = strlen(path), tail_length = strlen(tail);

    if (tail_length > length)
        return false;
    const char *at = path + length - tail_length;
    return strcmp(at, tail) == 0 && (at == path || at[-1] == '/');
}

/* "libm.so" and "libm" both name libm.so.6. */
static bool image_matches(const struct code *code, uint32_t image, const char *name)
{
    const char *path = code->profile->images[image].path;

    return strcmp(code->image_labels[image], name) == 0 || path_ends_with(path, name) ||
           has_stem(lbasename(path), name, ".");
}

/* A C++ name without its parameters stands for every overload. */
static bool name_matches(const struct code *code, uint32_t function, const char *nickname,
                         const char *name)
{
    return strcmp(code->functions[function].symbol, name) == 0 ||
           (nickname && has_stem(nickname, name, "([")) ||
           has_stem(function_name(code, function), name, "([");
}

bool symspec_matches_source(const struct code *code, uint32_t function, const struct symspec *spec)
{
    uint32_t line = 0;
    const char *file = function_file(code, function, &line);

    return file && (!spec->file || path_ends_with(file, spec->file)) &&
           (!spec->line || spec->line == line);
}

static bool matches(const struct code *code, uint32_t function, const char *nickname,
                    const struct symspec *spec)
{
    if (spec->image && !image_matches(code, code->functions[function].image, spec->image))
        return false;
    if (spec->function && !name_matches(code, function, nickname, spec->function))
        return false;
    if (!spec->file && !spec->line)
        return true;

    /* A word with a dot reads as a file, but may be a function such as foo.isra.0. */
    bool may_be_function = !spec->function && !spec->line;
    return (may_be_function && name_matches(code, function, nickname, spec->file)) ||
           symspec_matches_source(code, function, spec);
}

static bool select_matches(const struct code *code, const struct symspec *spec,
                           char *const *nicknames, bool *selected)
{
    bool any = false;

    for (uint32_t i = 0; i < code->function_count; i++)
        if (matches(code, i, nicknames ? nicknames[i] : NULL, spec))
            any = selected[i] = true;
    return any;
}

/* A terminal and the page show shortened names, so those are what people type. */
bool symspec_select(const struct code *code, const char *text, bool *selected)
{
    struct symspec spec = symspec_parse(text);
    bool any = select_matches(code, &spec, NULL, selected);

    if (!any) {
        char **nicknames = shorten_function_names(code);

        any = select_matches(code, &spec, nicknames, selected);
        free_names(nicknames, code->function_count);
    }
    symspec_free(&spec);
    return any;
}

bool symspec_select_or_warn(const struct code *code, const char *text, size_t length,
                            bool *selected, struct diagnostics *diagnostics)
{
    char *spec = xstrndup(text, length);
    bool any = code->policy->select(code, spec, selected);

    if (!any)
        warning(diagnostics, "'%s' matches no function in the profile", spec);
    free(spec);
    return any;
}
