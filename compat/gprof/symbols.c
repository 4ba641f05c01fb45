/* Which symbols GNU gprof keeps, which of several at one address wins, and its source lines. */
#include "compat/gprof/quirks.h"

#include "report/base/array.h"

#include <ctype.h>
#include <elf.h>
#include <sys/param.h>

enum name_verdict {
    NAME_REFUSED,
    NAME_PLAIN,
    NAME_NUMBERED, /* ends in a series of ".N", ".clone.N" or ".constprop.N" */
};

/* The verdict on a run of the string table, kept so that a long run is read once. */
struct run_on {
    const char *start, *end;
    bool accepted;
};

static const char *skip_prefix(const char *text, const char *prefix)
{
    size_t length = strlen(prefix);

    return strncmp(text, prefix, length) == 0 && text[length] ? text + length : NULL;
}

static enum name_verdict judge_name(const char *name)
{
    const char *at = name + strcspn(name, "$.");

    if (*at != '.')
        return *at ? NAME_REFUSED : NAME_PLAIN;
    while (*at) {
        const char *digits = skip_prefix(at, ".clone.") ?: skip_prefix(at, ".constprop.") ?: at + 1;

        for (at = digits; isdigit((unsigned char)*at); at++)
            ;
        if (*at && (*at != '.' || at == digits))
            return NAME_REFUSED;
    }
    return NAME_NUMBERED;
}

/* After a numbered name, GNU's check steps over the NUL and judges the next string too. */
static bool accepts_local_name(const struct symbol_table *table, const char *name,
                               struct run_on *run)
{
    enum name_verdict verdict = judge_name(name);

    if (strstr(name, "__gnu_compiled") == name + (strncmp(name, "___", 3) == 0))
        return false;
    if (verdict != NAME_NUMBERED || name < table->strings || name >= table->strings_end)
        return verdict != NAME_REFUSED;

    const char *next = name + strlen(name) + 1;
    if (next < run->start || next >= run->end) {
        for (run->start = next; verdict == NAME_NUMBERED && next < table->strings_end;
             next += strlen(next) + 1)
            verdict = judge_name(next);
        run->end = next;
        run->accepted = verdict != NAME_REFUSED;
    }
    return run->accepted;
}

static void append_ranked(struct span_list *list, struct span span)
{
    span.rank = (uint16_t)(span.local << 3 | !span.entry << 2 | leading_underscores(span.name));
    span_append(list, span);
}

static void list_symbols(const struct symbol_table *table, const struct span_options *options,
                         struct span_list *list)
{
    struct run_on run = {0};

    for (uint32_t i = 0; i < table->count; i++) {
        const struct symbol *symbol = &table->symbols[i];
        bool local = symbol->nm_class == 't' && table->source != SYMBOLS_EXTERNAL;
        bool function = symbol->type == STT_FUNC;

        if (!strchr("TtW", symbol->nm_class))
            continue;
        if (local && (options->no_static || (options->functions_only && !function) ||
                      !*symbol->name || !accepts_local_name(table, symbol->name, &run)))
            continue;
        append_ranked(list, (struct span){.address = symbol->address,
                                          .name = symbol->name,
                                          .order = i,
                                          .local = local,
                                          .entry = function});
    }
    spans_keep_best(list);
}

/* A new line starts at each byte of .text where the file, the line or the function, inlined or
 * not, differs from the last one found. */
static void add_lines(struct image *image, struct code_range text, struct span_list *list)
{
    struct span_list symbols = {XDUPVEC(struct span, list->spans, list->count), list->count, 0};
    struct span line = {.order = (uint32_t)image_symbols(image)->count, .name = ""};

    for (uint64_t address = text.start; address < text.end; address++) {
        struct source_line source;
        const char *function;

        if (!image_bfd_line_at(image, address, &source, &function))
            continue;
        bool same_function = line.source.file && strcmp(function, line.name) == 0;
        if (same_function && source.line == line.source.line &&
            strcmp(source.file, line.source.file) == 0)
            continue;
        if (!same_function)
            line.local = symbols.spans[span_index_at(&symbols, address)].local;
        line.address = address;
        line.name = function;
        line.source = source;
        line.order++;
        append_ranked(list, line);
    }
    free(symbols.spans);
    spans_keep_best(list);
}

void gnu_list_spans(struct image *image, const struct span_options *options, struct span_list *list)
{
    const struct image_code *code = image_code(image);
    struct code_range text = code ? code->text : (struct code_range){0};

    list_symbols(image_symbols(image), options, list);

    bool by_line =
        options->by_line && list->count && image_symbols(image)->source != SYMBOLS_EXTERNAL;
    if (by_line)
        add_lines(image, text, list);
    for (size_t i = 0; i < list->count; i++)
        list->spans[i].end = i + 1 < list->count ? list->spans[i + 1].address
                                                 : MAX(text.end, list->spans[i].address);
    /* With -l, a last symbol past the text, such as data_start, only ends the one before it. */
    if (by_line && list->spans[list->count - 1].address >= text.end)
        list->count--;
}
