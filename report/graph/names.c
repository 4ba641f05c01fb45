/* Demangles, labels and locates a function when first asked: most never are. */
#include "report/graph/names.h"

#include "report/base/array.h"
#include "report/base/escape.h"
#include "report/graph/code_map.h"
#include "report/graph/policy.h"

#include <demangle.h>

struct name {
    char *name, *label;
    struct source_line source;
    bool named, located;
};

struct name_cache {
    struct name_options options;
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

void label_images(struct graph *graph)
{
    struct image_tail *tails = XNEWVEC(struct image_tail, graph->image_count);

    for (uint32_t i = 0; i < graph->image_count; i++) {
        const char *path = graph->profile->images[i].path;

        tails[i] = (struct image_tail){path, lbasename(path), i};
    }
    do
        qsort(tails, graph->image_count, sizeof *tails, compare_tails);
    while (lengthen_shared_tails(tails, graph->image_count));

    /* What is still shared is one path whose file was replaced. */
    for (uint32_t i = 0, version = 1; i < graph->image_count; i++) {
        version = i && strcmp(tails[i].tail, tails[i - 1].tail) == 0 ? version + 1 : 1;
        graph->images[tails[i].image].label =
            version > 1 ? xasprintf("%s#%u", tails[i].tail, version) : xstrdup(tails[i].tail);
    }
    free(tails);
}

static void take_short_names(struct name_cache *names, const struct graph *graph)
{
    const char **symbols = XNEWVEC(const char *, names->count);

    for (size_t i = 0; i < names->count; i++)
        symbols[i] = graph->functions[i].symbol;
    char **shortened = names->options.shorten(symbols, names->count);
    for (size_t i = 0; i < names->count; i++)
        names->functions[i] = (struct name){.name = shortened[i], .named = shortened[i] != NULL};
    free(shortened);
    free(symbols);
}

struct name_cache *name_cache_create(const struct graph *graph, const struct name_options *options)
{
    struct name_cache *names = XNEW(struct name_cache);

    *names = (struct name_cache){*options, XCNEWVEC(struct name, graph->function_count),
                                 graph->function_count};
    if (options->shorten && !options->mangled)
        take_short_names(names, graph);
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

const char *function_name(const struct graph *graph, uint32_t function)
{
    const struct name_options *options = &graph->names->options;
    struct name *name = &graph->names->functions[function];
    const struct function *row = &graph->functions[function];

    if (!name->named && !options->mangled && row->kind == FUNCTION_SYMBOL)
        name->name = demangle(row->symbol, options->demangling_style);
    name->named = true;
    return name->name ?: row->symbol;
}

char *symbol_name(const struct graph *graph, const char *symbol)
{
    const struct name_options *options = &graph->names->options;
    char *name = NULL;

    if (options->mangled)
        return xstrdup(symbol);
    if (options->shorten) {
        char **shortened = options->shorten(&symbol, 1);

        name = shortened[0];
        free(shortened);
    }
    return name ?: demangle(symbol, options->demangling_style) ?: xstrdup(symbol);
}

const char *function_label(const struct graph *graph, uint32_t function)
{
    struct name *name = &graph->names->functions[function];
    const struct function *row = &graph->functions[function];

    if (name->label)
        return name->label;
    /* The other kinds of row are named for their image already. */
    if (row->kind != FUNCTION_SYMBOL || row->image == graph->profile->executable)
        return name->label = escape_text(function_name(graph, function));

    char *raw = concat(function_name(graph, function), "@", graph->images[row->image].label, NULL);
    name->label = escape_text(raw);
    free(raw);
    return name->label;
}

const char *function_file(const struct graph *graph, uint32_t function, uint32_t *line)
{
    struct name *name = &graph->names->functions[function];
    const struct function *row = &graph->functions[function];

    if (!name->located && row->kind == FUNCTION_SYMBOL) {
        struct source_line source = code_map_span_of(graph->code, function)->source;

        if (source.file || graph->policy->line_at(image_set_get(graph->image_set, row->image),
                                                  row->address, &source))
            name->source = source;
    }
    name->located = true;
    *line = name->source.line;
    return name->source.file;
}
