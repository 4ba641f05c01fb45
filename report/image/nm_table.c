/* Reads lines of `address [size] class name`. A tab ends the name, since what follows one is a
 * kernel module or a source line. */
#include "report/image/nm_table.h"

#include "report/base/text_file.h"

#include <ctype.h>
#include <elf.h>
#include <errno.h>

#define BLANKS " \t"

static bool is_class(const char *word)
{
    return word && word[1] == '\0' && (isalpha((unsigned char)word[0]) || strchr("?-", word[0]));
}

static bool parse_hex(const char *word, uint64_t *value)
{
    char *end;

    if (!word || !isxdigit((unsigned char)word[0]))
        return false;
    errno = 0;
    *value = strtoull(word, &end, 16);
    return *end == '\0' && errno == 0;
}

static char *trim_name(char *rest)
{
    char *name = rest + strspn(rest, BLANKS);
    size_t length = strcspn(name, "\t");

    while (length > 0 && name[length - 1] == ' ')
        length--;
    name[length] = '\0';
    return name;
}

/* Leaves the symbol without a class for a line that rightly defines none. */
static bool parse_line(char *line, struct symbol *symbol)
{
    char *rest;
    const char *first = strtok_r(line, BLANKS, &rest);

    if (!first || first[0] == '#' || first[strlen(first) - 1] == ':' ||
        (is_class(first) && strchr("Uvw", first[0])))
        return true;
    if (!parse_hex(first, &symbol->address))
        return false;

    const char *class = strtok_r(NULL, BLANKS, &rest);
    if (!is_class(class) && parse_hex(class, &symbol->size))
        class = strtok_r(NULL, BLANKS, &rest);
    if (!is_class(class) || symbol->size > UINT64_MAX - symbol->address)
        return false;
    symbol->name = trim_name(rest);
    symbol->nm_class = class[0];
    return symbol->name[0] != '\0';
}

bool nm_table_read(const char *path, const char *classes, struct text_map *names,
                   struct symbol_table *table, struct diagnostics *diagnostics)
{
    struct text_file file;
    size_t number = 1, first_bad = 0, bad = 0;

    if (!text_file_read(&file, path))
        return fail(diagnostics, "%s: %s", path, strerror(errno));
    if (file.is_binary) {
        free(file.bytes);
        return fail(diagnostics, "%s: not a symbol table: it is binary, or UTF-16", path);
    }
    for (char *line; (line = text_file_next_line(&file)); number++) {
        struct symbol symbol = {.type = STT_FUNC, .in_code = true};

        if (!parse_line(line, &symbol)) {
            first_bad = bad++ ? first_bad : number;
        } else if (symbol.nm_class && strchr(classes, symbol.nm_class)) {
            symbol.name = text_map_intern(names, symbol.name);
            symbol.binding = symbol.nm_class == 't'   ? STB_LOCAL
                             : symbol.nm_class == 'W' ? STB_WEAK
                                                      : STB_GLOBAL;
            *ARRAY_PUSH(table->symbols, table->count, table->capacity) = symbol;
        }
    }
    free(file.bytes);
    table->source = SYMBOLS_EXTERNAL;
    if (table->count == 0)
        return fail(diagnostics, "%s: has no symbols: no line reads `ADDRESS T NAME`, as nm's do",
                    path);
    if (bad > 0)
        warning(diagnostics, "%s:%zu: skipped %zu line%s not of the form `ADDRESS T NAME`", path,
                first_bad, bad, bad == 1 ? "" : "s");
    return true;
}
