/* Prints the demangler's tree of a C++ name with parts left out. Working on the tree, and not on
 * the text, keeps `operator<` and function pointers from being taken for brackets. */
#include "report/code/short_names.h"

#include "report/base/array.h"
#include "report/code/distinct.h"
#include "report/code/names.h"

#include <demangle.h>
#include <limits.h>
#include <stdio.h>

#define DEMANGLE_OPTIONS (DMGL_PARAMS | DMGL_ANSI)
#define HANDY_LENGTH 40

/* libiberty demangles nothing longer, lest its parser run out of stack. */
#define LONGEST_SYMBOL (DEMANGLE_RECURSION_LIMIT / 2)

/* Back-references let a short symbol stand for an enormous tree, or refer to itself. This many
 * components bound both the work and the recursion. */
#define MOST_COMPONENTS 1000

typedef struct demangle_component component;

struct detail {
    int scopes; /* how many enclosing classes and namespaces are named */
    bool parameters;
    int template_depth;
};

/* After the last of these comes the full name. */
static const struct detail details[] = {
    {1, false, 0}, {1, true, 0}, {1, true, 1}, {1, true, 2}, {INT_MAX, true, 1}, {INT_MAX, true, 3},
};

struct printer {
    FILE *out;
    int components_left;
    component *template_arguments; /* of the function whose parameters are being printed */
};

static void print(struct printer *printer, component *node, struct detail detail);

static component *left(component *node)
{
    return node->u.s_binary.left;
}

static component *right(component *node)
{
    return node->u.s_binary.right;
}

static void print_whole(struct printer *printer, component *node)
{
    size_t size;
    char *text = cplus_demangle_print(DEMANGLE_OPTIONS, node, 32, &size);

    fputs(text ? text : "...", printer->out);
    free(text);
}

/* The argument that a template parameter stands for, or NULL; any other node stands for itself. */
static component *resolve(const struct printer *printer, component *node)
{
    component *arguments = printer->template_arguments;

    if (!node || node->type != DEMANGLE_COMPONENT_TEMPLATE_PARAM)
        return node;
    for (long i = 0; arguments && i < node->u.s_number.number; i++)
        arguments = right(arguments);
    return arguments ? left(arguments) : NULL;
}

static bool is_reference(const component *node)
{
    return node && (node->type == DEMANGLE_COMPONENT_REFERENCE ||
                    node->type == DEMANGLE_COMPONENT_RVALUE_REFERENCE);
}

/* The list of arguments behind "Args..." or "Args&&..."; else the node itself. */
static component *expand_pack(const struct printer *printer, component *node)
{
    if (!node || node->type != DEMANGLE_COMPONENT_PACK_EXPANSION)
        return node;

    component *pack = resolve(printer, is_reference(left(node)) ? left(left(node)) : left(node));
    return pack && pack->type == DEMANGLE_COMPONENT_TEMPLATE_ARGLIST ? pack : node;
}

static void print_list(struct printer *printer, component *list, struct detail detail)
{
    for (component *node = list; node && printer->components_left > 0; node = right(node)) {
        component *item = expand_pack(printer, left(node));

        if (item && node != list &&
            (item->type != DEMANGLE_COMPONENT_TEMPLATE_ARGLIST || left(item)))
            fputs(", ", printer->out);
        print(printer, item, detail);
    }
}

/* Types inside brackets lose one scope more than the function does. */
static struct detail inside_brackets(struct detail detail)
{
    return (struct detail){detail.scopes > 1 ? INT_MAX : 0, true, detail.template_depth};
}

static void print_template(struct printer *printer, component *node, struct detail detail)
{
    print(printer, left(node), detail);
    if (detail.template_depth-- > 0) {
        fputc('<', printer->out);
        print(printer, right(node), inside_brackets(detail));
        fputc('>', printer->out);
    }
}

/* What a component adds after the type, or the member function, that it wraps; else NULL. */
static const char *suffix_of(const component *node, bool of_method)
{
    switch (node->type) {
    case DEMANGLE_COMPONENT_CONST_THIS:
        return " const";
    case DEMANGLE_COMPONENT_VOLATILE_THIS:
        return " volatile";
    case DEMANGLE_COMPONENT_REFERENCE_THIS:
        return " &";
    case DEMANGLE_COMPONENT_RVALUE_REFERENCE_THIS:
        return " &&";
    case DEMANGLE_COMPONENT_CONST:
        return of_method ? NULL : " const";
    case DEMANGLE_COMPONENT_POINTER:
        return of_method ? NULL : "*";
    case DEMANGLE_COMPONENT_REFERENCE:
        return of_method ? NULL : "&";
    case DEMANGLE_COMPONENT_RVALUE_REFERENCE:
        return of_method ? NULL : "&&";
    default:
        return NULL;
    }
}

/* A member function's qualifiers wrap its name, but are written after its parameters. */
static void print_function(struct printer *printer, component *node, struct detail detail)
{
    component *outer_arguments = printer->template_arguments;
    component *qualified = left(node);

    print(printer, qualified, detail);
    if (!detail.parameters || right(node)->type != DEMANGLE_COMPONENT_FUNCTION_TYPE)
        return;
    if (qualified->type == DEMANGLE_COMPONENT_LOCAL_NAME)
        qualified = right(qualified);

    component *name = qualified;
    while (suffix_of(name, true))
        name = left(name);
    if (name->type == DEMANGLE_COMPONENT_TEMPLATE)
        printer->template_arguments = right(name);
    fputc('(', printer->out);
    print(printer, right(right(node)), inside_brackets(detail));
    fputc(')', printer->out);
    for (; qualified != name; qualified = left(qualified))
        fputs(suffix_of(qualified, true), printer->out);
    printer->template_arguments = outer_arguments;
}

static void print_member(struct printer *printer, component *node, struct detail detail)
{
    if (detail.scopes > 0) {
        struct detail scope = {detail.scopes - 1, detail.scopes > 1, detail.template_depth};

        print(printer, left(node), scope);
        fputs("::", printer->out);
    }
    print(printer, right(node), detail);
}

static void print_wrapped(struct printer *printer, component *node, struct detail detail)
{
    const char *suffix = suffix_of(node, false);

    if (!suffix || left(node)->type == DEMANGLE_COMPONENT_FUNCTION_TYPE ||
        left(node)->type == DEMANGLE_COMPONENT_ARRAY_TYPE) {
        print_whole(printer, node);
        return;
    }
    print(printer, left(node), detail);
    /* "T&&" is "int&" if T is. */
    if (!suffix_of(node, true) &&
        !(is_reference(node) && is_reference(resolve(printer, left(node)))))
        fputs(suffix, printer->out);
}

static void print(struct printer *printer, component *node, struct detail detail)
{
    if (!node || printer->components_left-- <= 0)
        return;
    switch (node->type) {
    case DEMANGLE_COMPONENT_TYPED_NAME:
        print_function(printer, node, detail);
        break;
    case DEMANGLE_COMPONENT_LOCAL_NAME:
        /* A lambda is known by the function around it. */
        detail.scopes += detail.scopes == 0;
        print_member(printer, node, detail);
        break;
    case DEMANGLE_COMPONENT_QUAL_NAME:
        print_member(printer, node, detail);
        break;
    case DEMANGLE_COMPONENT_TEMPLATE:
        print_template(printer, node, detail);
        break;
    case DEMANGLE_COMPONENT_TEMPLATE_PARAM:
        if (resolve(printer, node))
            print(printer, resolve(printer, node), detail);
        else
            fputs("auto", printer->out);
        break;
    case DEMANGLE_COMPONENT_ARGLIST:
    case DEMANGLE_COMPONENT_TEMPLATE_ARGLIST:
        print_list(printer, node, detail);
        break;
    case DEMANGLE_COMPONENT_LAMBDA:
        fprintf(printer->out, "{lambda#%d}", node->u.s_unary_num.num + 1);
        break;
    case DEMANGLE_COMPONENT_CLONE:
        print(printer, left(node), detail);
        print(printer, right(node), detail);
        break;
    case DEMANGLE_COMPONENT_CONVERSION:
        fputs("operator ", printer->out);
        print(printer, left(node), inside_brackets(detail));
        break;
    case DEMANGLE_COMPONENT_THUNK:
    case DEMANGLE_COMPONENT_VIRTUAL_THUNK:
    case DEMANGLE_COMPONENT_COVARIANT_THUNK:
        fputs("thunk to ", printer->out);
        print(printer, left(node), detail);
        break;
    case DEMANGLE_COMPONENT_PACK_EXPANSION:
        fputs("...", printer->out);
        break;
    case DEMANGLE_COMPONENT_TAGGED_NAME:
        print(printer, left(node), detail);
        break;
    default:
        print_wrapped(printer, node, detail);
    }
}

/* NULL if the symbol cannot be parsed. */
static char *print_symbol(const char *mangled, struct detail detail)
{
    void *memory = NULL;
    char *text = NULL;
    size_t size;
    /* This entry point gives up on some enable_if signatures; the name alone still parses. */
    component *tree = cplus_demangle_v3_components(mangled, DEMANGLE_OPTIONS, &memory)
                          ?: cplus_demangle_v3_components(mangled, DMGL_ANSI, &memory);

    if (!tree)
        return NULL;

    struct printer printer = {open_memstream(&text, &size), MOST_COMPONENTS, NULL};
    if (!printer.out)
        xmalloc_failed(BUFSIZ);
    print(&printer, tree, detail);
    fclose(printer.out);
    free(memory);
    return text;
}

/* Rust's older symbols are valid C++ ones too, whose last part is a hash. */
static bool is_cplusplus(const char *symbol)
{
    if (!symbol || strncmp(symbol, "_Z", 2) != 0 || strlen(symbol) > LONGEST_SYMBOL)
        return false;

    char *rust = rust_demangle(symbol, 0);
    bool is_rust = rust != NULL;
    free(rust);
    return !is_rust;
}

static char *spell_symbol(const void *context, size_t item, int level)
{
    const char *symbol = ((const char *const *)context)[item];

    if (!is_cplusplus(symbol))
        return NULL;

    const char *suffix = strchrnul(symbol, '@'); /* "@plt" */
    char *mangled = xstrndup(symbol, suffix - symbol);
    char *name = level < (int)ARRAY_SIZE(details) ? print_symbol(mangled, details[level])
                                                  : cplus_demangle_v3(mangled, DEMANGLE_OPTIONS);

    if (name || level > 0)
        name = reconcat(name, name ?: mangled, suffix, NULL);
    free(mangled);
    return name;
}

char **shorten_names(const char *const *symbols, size_t count)
{
    return distinct_names(count, ARRAY_SIZE(details) + 1, spell_symbol, symbols);
}

/* An OpenMP region goes by its parent's name. */
char **shorten_function_names(const struct code *code)
{
    size_t count = code->function_count;
    const char **symbols = XCNEWVEC(const char *, count);
    char **parents = XCNEWVEC(char *, count), **suffixes = XCNEWVEC(char *, count);

    for (uint32_t i = 0; i < count; i++) {
        suffixes[i] = region_of(code, i, &parents[i]);
        symbols[i] = parents[i] ?: code->functions[i].symbol;
    }

    char **names = shorten_names(symbols, count);
    for (uint32_t i = 0; i < count; i++) {
        if (names[i] && strlen(function_title(code, i)) <= HANDY_LENGTH) {
            free(names[i]);
            names[i] = NULL;
        } else if (names[i] && suffixes[i]) {
            names[i] = reconcat(names[i], names[i], suffixes[i], NULL);
        }
    }
    free_names(parents, count);
    free_names(suffixes, count);
    free(symbols);
    return names;
}
