/* Demangles, labels and locates a function when first asked: most never are. */
#include "report/code/names.h"

#include "report/base/array.h"
#include "report/base/escape.h"
#include "report/code/code_map.h"
#include "report/code/policy.h"
#include "report/code/short_names.h"

#include <demangle.h>

struct name {
    char *name, *label;
    struct source_line source;
    bool named, located;
};

struct name_cache {
    struct name *functions;
    size_t count;
};

struct image_tail {
    const char *path, *tail;
    uint32_t image;
};

static int compare_tails(const void *left_pointer, const void *right_pointer)
{
    const struct image_tail *left = left_pointer, *right = right_pointer;

    return strcmp(left->tail, right->tail) ?: COMPARE(left->image, right->image);
}

/* Takes in one more folder, if there is one. */
static bool lengthen(struct image_tail *image)
{
    if (image->tail == image->path)
        return false;
    for (image->tail--; image->tail > image->path && image->tail[-1] != '/'; image->tail--)
        ;
    return true;
}

/* Lengthens each tail that another path shares. The tails are sorted. */
static bool lengthen_shared_tails(struct image_tail *tails, size_t count)
{
    bool changed = false;

    for (size_t first = 0, end; first < count; first = end) {
        bool paths_differ = false;

        for (end = first + 1; end < count && !strcmp(tails[end].tail, tails[first].tail); end++)
            paths_differ |= strcmp(tails[end].path, tails[first].path) != 0;
        for (size_t i = first; paths_differ && i < end; i++)
            changed |= lengthen(&tails[i]);
    }
    return changed;
}

char **label_images(const struct profile *profile)
{
    char **labels = XNEWVEC(char *, profile->image_count);
    struct image_tail *tails = XNEWVEC(struct image_tail, profile->image_count);

    for (uint32_t i = 0; i < profile->image_count; i++) {
        const char *path = profile->images[i].path;

        tails[i] = (struct image_tail){path, lbasename(path), i};
    }
    do
        qsort(tails, profile->image_count, sizeof *tails, compare_tails);
    while (lengthen_shared_tails(tails, profile->image_count));

    /* What is still shared is one path whose file was replaced. */
    for (uint32_t i = 0, version = 1; i < profile->image_count; i++) {
        version = i && strcmp(tails[i].tail, tails[i - 1].tail) == 0 ? version + 1 : 1;
        labels[tails[i].image] =
            version > 1 ? xasprintf("%s#%u", tails[i].tail, version) : xstrdup(tails[i].tail);
    }
    free(tails);
    return labels;
}

static void take_short_names(struct name_cache *names, const struct code *code)
{
    const char **symbols = XNEWVEC(const char *, names->count);

    for (size_t i = 0; i < names->count; i++)
        symbols[i] = code->functions[i].symbol;
    char **shortened = shorten_names(symbols, names->count);
    for (size_t i = 0; i < names->count; i++)
        names->functions[i] = (struct name){.name = shortened[i], .named = shortened[i] != NULL};
    free(shortened);
    free(symbols);
}

struct name_cache *name_cache_create(const struct code *code)
{
    struct name_cache *names = XNEW(struct name_cache);

    *names = (struct name_cache){XCNEWVEC(struct name, code->function_count), code->function_count};
    if (code->options.names.shortened && !code->options.names.mangled)
        take_short_names(names, code);
    return names;
}

void name_cache_free(struct name_cache *names)
{
    for (size_t i = 0; i < names->count; i++) {
        free(names->functions[i].name);
        free(names->functions[i].label);
    }
    free(names->functions);
    free(names);
}

/* NULL if the symbol is not mangled. ppc64's leading dot, and "@plt" or a version, are kept. */
static char *demangle(const char *symbol, int style)
{
    int prefix = (int)strspn(symbol, ".$");

    /* Every scheme that is tried unasked starts with an underscore. */
    if (!style && symbol[prefix] != '_')
        return NULL;

    const char *suffix = strchrnul(symbol, '@');
    char *core = xstrndup(symbol + prefix, (size_t)(suffix - symbol - prefix));
    char *plain = cplus_demangle(core, DMGL_PARAMS | DMGL_ANSI | style);
    char *name = plain ? xasprintf("%.*s%s%s", prefix, symbol, plain, suffix) : NULL;

    free(plain);
    free(core);
    return name;
}

const char *function_name(const struct code *code, uint32_t function)
{
    const struct name_options *options = &code->options.names;
    struct name *name = &code->names->functions[function];
    const struct function *row = &code->functions[function];

    if (!name->named && !options->mangled && function_has_symbol(row))
        name->name = demangle(row->symbol, options->demangling_style);
    name->named = true;
    return name->name ?: row->symbol;
}

char *symbol_name(const struct code *code, const char *symbol)
{
    const struct name_options *options = &code->options.names;
    char *name = NULL;

    if (options->mangled)
        return xstrdup(symbol);
    if (options->shortened) {
        char **shortened = shorten_names(&symbol, 1);

        name = shortened[0];
        free(shortened);
    }
    return name ?: demangle(symbol, options->demangling_style) ?: xstrdup(symbol);
}

const char *function_label(const struct code *code, uint32_t function)
{
    struct name *name = &code->names->functions[function];
    const struct function *row = &code->functions[function];

    if (name->label)
        return name->label;
    /* The other kinds of row are named for their image already. */
    if (!function_has_symbol(row) || row->image == code->profile->executable)
        return name->label = escape_text(function_name(code, function));

    char *raw = concat(function_name(code, function), "@", code->image_labels[row->image], NULL);
    name->label = escape_text(raw);
    free(raw);
    return name->label;
}

const char *function_file(const struct code *code, uint32_t function, uint32_t *line)
{
    struct name *name = &code->names->functions[function];
    const struct function *row = &code->functions[function];

    if (row->kind == FUNCTION_INLINED)
        name->source = code->map->inlined_sources[function - code->map->real_count];
    if (!name->located && row->kind == FUNCTION_SYMBOL) {
        struct source_line source = code->map->starts[function]->source;

        if (source.file ||
            code->policy->line_at(image_set_get(code->images, row->image), row->address, &source))
            name->source = source;
    }
    name->located = true;
    *line = name->source.line;
    return name->source.file;
}

const char *program_name(const struct code *code)
{
    uint32_t executable = code->profile->executable;

    return executable == NO_INDEX ? "profile" : code->image_labels[executable];
}

const char *program_command(const struct code *code)
{
    return code->profile->process_count ? code->profile->processes[0].command : program_name(code);
}
