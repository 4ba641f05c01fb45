/* Derives getopt_long's tables, and the help, from the table of options. */
#include "report/cli/options.h"

#include "report/base/array.h"
#include "report/cli/option_table.h"
#include "report/graph/policy.h"
#include "report/graph/symspec.h"
#include "report/slice/short_names.h"

#include <getopt.h>

#define FIRST_LONG_CODE 256
#define HELP_COLUMN 36

struct getopt_tables {
    char *letters;
    struct option *names; /* each name is a copy */
    size_t name_count, name_capacity;
};

static int argument_kind(const struct option_row *row)
{
    if (!row->argument)
        return no_argument;
    return *row->argument == '[' ? optional_argument : required_argument;
}

static size_t rows_starting_with(const char *prefix, size_t length, size_t first, size_t end)
{
    size_t count = 0;

    for (size_t i = first; i < end; i++)
        count += option_rows[i].name && strncmp(option_rows[i].name, prefix, length) == 0;
    return count;
}

/* Where one of our options would make an abbreviation of GNU's ambiguous, that abbreviation is
 * listed as a name of its own. */
static void add_names(struct getopt_tables *tables, size_t index)
{
    const struct option_row *row = &option_rows[index];
    size_t gnu_count = gnu_option_row_count();

    for (size_t length = strlen(row->name); length > 0; length--)
        if (!row->name[length] ||
            (index < gnu_count && rows_starting_with(row->name, length, 0, gnu_count) == 1 &&
             rows_starting_with(row->name, length, gnu_count, option_row_count)))
            *ARRAY_PUSH(tables->names, tables->name_count, tables->name_capacity) =
                (struct option){xstrndup(row->name, length), argument_kind(row), NULL,
                                FIRST_LONG_CODE + (int)index};
}

static struct getopt_tables make_tables(void)
{
    struct getopt_tables tables = {.letters = XCNEWVEC(char, 3 * option_row_count + 2)};
    char *at = stpcpy(tables.letters, ":");

    for (size_t i = 0; i < option_row_count; i++) {
        if (option_rows[i].letter) {
            *at++ = (char)option_rows[i].letter;
            at = mempcpy(at, "::", (size_t)argument_kind(&option_rows[i]));
        }
        if (option_rows[i].name)
            add_names(&tables, i);
    }
    *ARRAY_PUSH(tables.names, tables.name_count, tables.name_capacity) = (struct option){0};
    return tables;
}

static void free_tables(struct getopt_tables *tables)
{
    for (size_t i = 0; i < tables->name_count; i++)
        free((char *)tables->names[i].name);
    free(tables->names);
    free(tables->letters);
}

static const struct option_row *row_of(int code)
{
    if (code >= FIRST_LONG_CODE)
        return &option_rows[code - FIRST_LONG_CODE];
    for (size_t i = 0; code && i < option_row_count; i++)
        if (option_rows[i].letter == code)
            return &option_rows[i];
    return NULL;
}

static bool refuse_option(int code, const char *word, struct diagnostics *diagnostics)
{
    if (code == ':')
        return fail(diagnostics, "option '%s' needs an argument, %s; see --help for usage", word,
                    row_of(optopt)->argument);
    if (optopt >= FIRST_LONG_CODE)
        return fail(diagnostics, "option '--%s' takes no argument; see --help for usage",
                    row_of(optopt)->name);
    if (optopt)
        return fail(diagnostics, "invalid option '-%c'; see --help for usage", optopt);

    bool ambiguous = rows_starting_with(word + 2, strcspn(word + 2, "="), 0, option_row_count) > 1;
    return fail(diagnostics, "%s option '%s'; see --help for usage",
                ambiguous ? "ambiguous" : "unrecognized", word);
}

bool options_parse(struct options *options, char **words, struct diagnostics *diagnostics)
{
    struct getopt_tables tables = make_tables();
    int count = countargv(words), code;
    bool good = true;

    *options = (struct options){.text = {.width = 80, .min_count = 1, .table_length = 10}};
    optind = 0;
    while (good && (code = getopt_long(count, words, tables.letters, tables.names, NULL)) != -1) {
        const struct option_row *row = row_of(code);

        good = row ? row->apply(&(struct option_use){row, options, (char *)options + row->field,
                                                     optarg, diagnostics})
                   : refuse_option(code, words[optind - 1], diagnostics);
    }
    free_tables(&tables);
    options->operands = words + optind;
    options->operand_count = (size_t)(count - optind);
    return good;
}

static bool is_set(const struct filter *filter)
{
    return filter->include.count || filter->exclude.count;
}

static bool names_functions(const struct word_list *specs)
{
    for (size_t i = 0; i < specs->count; i++)
        if (!symspec_arc_slash(specs->words[i], &mended_policy))
            return true;
    return false;
}

void options_drop_text_only(struct options *options, struct diagnostics *diagnostics)
{
    struct text_options *text = &options->text;

    if (text->by_line)
        warning(diagnostics, "-l applies only to gprof's reports; see --view=line");
    if (is_set(&text->flat) || is_set(&text->graph) || is_set(&text->time) ||
        names_functions(&options->graph_or_arcs.include) ||
        names_functions(&options->graph_or_arcs.exclude) ||
        text->reports_on & ~(unsigned)(REPORT_FLAT | REPORT_GRAPH | REPORT_SUM))
        warning(diagnostics, "the options that choose gprof's reports and their functions have no "
                             "effect here; see --focus and --hide");
    text->by_line = false;
    text->reports_on &= REPORT_SUM;
}

static void sort_specs(const struct word_list *specs, const struct policy *policy,
                       struct word_list *functions, struct word_list *arcs)
{
    for (size_t i = 0; i < specs->count; i++)
        word_list_add(symspec_arc_slash(specs->words[i], policy) ? arcs : functions,
                      specs->words[i]);
}

void options_finish(struct options *options, const struct policy *policy)
{
    struct text_options *text = &options->text;
    struct graph_options *graph = &options->graph;
    const char *source_path = getenv("GPROF_PATH");

    sort_specs(&options->graph_or_arcs.include, policy, &text->graph.include, &graph->arcs.include);
    sort_specs(&options->graph_or_arcs.exclude, policy, &text->graph.exclude, &graph->arcs.exclude);
    if (source_path)
        word_list_add(&text->source_folders, source_path);
    text->sysroot = options->images.sysroot;
    text->by_line |= policy->sums_by_line && text->reports_on & REPORT_SUM;
    graph->spans.by_line = text->by_line;
    graph->unused_too = graph->static_calls || text_needs_unused(text);
    graph->names.mangled |= text->traditional;
    graph->names.shorten = options->short_names ? shorten_names : NULL;
}

void options_free(struct options *options)
{
    struct text_options *text = &options->text;
    struct filter *filters[] = {
        &text->flat,          &text->graph,           &text->time, &text->counts, &text->source,
        &options->graph.arcs, &options->graph_or_arcs};

    for (size_t i = 0; i < ARRAY_SIZE(filters); i++)
        filter_free(filters[i]);
    free(text->source_folders.words);
    free(options->focus.words);
    free(options->hide.words);
}

/* Returns how many columns it took. */
static int print_names(FILE *out, const struct option_row *row)
{
    int width = row->letter ? fprintf(out, "  -%c", row->letter) : fprintf(out, "    ");

    if (row->name)
        width += fprintf(out, "%s --%s", row->letter ? "," : " ", row->name);
    if (argument_kind(row) == optional_argument)
        width += fprintf(out, "[=%s", row->argument + 1);
    else if (row->argument)
        width += fprintf(out, "%c%s", row->name ? '=' : ' ', row->argument);
    return width;
}

static void print_row(FILE *out, const struct option_row *row)
{
    int width = print_names(out, row);

    for (const char *line = row->help; *line; width = 0) {
        int length = (int)strcspn(line, "\n");

        fprintf(out, "%*s  %.*s\n", width < HELP_COLUMN ? HELP_COLUMN - width : 0, "", length,
                line);
        line += length + (line[length] == '\n');
    }
}

void options_print_help(FILE *out)
{
    fputs("Usage: gprofx [OPTION...] [@FILE] [EXECUTABLE] [PROFILE...]\n"
          "       gprofx record [-o FOLDER] -- COMMAND...\n"
          "       gprofx diff [--fail-above=PERCENT] [--format=text|json] OLD NEW\n"
          "\n"
          "Reports where a program built with -pg spent its time, and who called what.\n"
          "A PROFILE is a file or a folder (default gmon.out); several are merged.\n"
          "A SPEC is function, file.c, file.c:function or file.c:line, with or without\n"
          "@image, or @image alone. An optional one must be attached: -pmain.\n",
          out);
    for (size_t i = 0; i < option_row_count; i++) {
        if (option_rows[i].apply)
            print_row(out, &option_rows[i]);
        else
            fprintf(out, "\n%s:\n", option_rows[i].help);
    }
}
