/* Parses the map, and finds each of the functions in it by name. */
#include "compat/gprof/listing/object_map.h"

#include "compat/gprof/quirks.h"
#include "report/base/array.h"
#include "report/base/text_file.h"

#include <ctype.h>
#include <errno.h>

struct entry {
    const char *object_name, *symbol;
    uint32_t object, place;
    bool leads; /* the first that is listed for its object */
    bool is_code;
    uint32_t namesakes; /* where the entries with this symbol start, once they are sorted */
    uint32_t taken;     /* in the first of those: how many have been given to functions */
};

struct entry_list {
    struct entry *entries;
    size_t count, capacity;
};

/* Takes the last word off the end of the text. */
static char *take_last_word(char *text)
{
    char *end = text + strlen(text), *word;

    while (end > text && isblank((unsigned char)end[-1]))
        *--end = '\0';
    for (word = end; word > text && !isblank((unsigned char)word[-1]); word--)
        ;
    if (word > text)
        word[-1] = '\0';
    return word;
}

/* "file.o:address T name", with blanks for the address of an undefined symbol. */
static bool parse_line(char *line, struct entry_list *list)
{
    char *colon = strchr(line, ':');

    if (!colon)
        return false;
    *colon = '\0';

    const char *symbol = take_last_word(colon + 1);
    if (symbol == colon + 1)
        return false;
    struct entry entry = {line, symbol, .place = (uint32_t)list->count};
    entry.is_code = strpbrk(take_last_word(colon + 1), "TtWi") != NULL;
    entry.leads = !list->count || strcmp(list->entries[list->count - 1].object_name, line) != 0;
    *ARRAY_PUSH(list->entries, list->count, list->capacity) = entry;
    return true;
}

static bool parse(struct text_file *text, const char *path, struct entry_list *list,
                  struct diagnostics *diagnostics)
{
    static const char remedy[] = "-R takes the output of nm -o";
    size_t number = 1;

    if (text->is_binary) {
        fail(diagnostics, "%s: is not UTF-8 text: %s", path, remedy);
        return false;
    }
    for (char *line; (line = text_file_next_line(text)); number++) {
        line += strspn(line, " \t");
        if (*line && strstr(line, "No symbols in ") != line && !strstr(line, ": no symbols") &&
            !parse_line(line, list)) {
            fail(diagnostics, "%s: line %zu is not 'file.o:address T name': %s", path, number,
                 remedy);
            return false;
        }
    }
    if (!list->count)
        fail(diagnostics, "%s: lists no symbol: %s", path, remedy);
    return list->count > 0;
}

static int compare_objects(const void *left, const void *right)
{
    return strcmp(((const struct entry *)left)->object_name,
                  ((const struct entry *)right)->object_name);
}

static void number_objects(struct object_map *map, struct entry_list *list)
{
    qsort(list->entries, list->count, sizeof *list->entries, compare_objects);
    map->objects = XNEWVEC(const char *, list->count);
    for (struct entry *entry = list->entries; entry < list->entries + list->count; entry++) {
        if (entry == list->entries || compare_objects(entry - 1, entry) != 0)
            map->objects[map->object_count++] = entry->object_name;
        entry->object = (uint32_t)map->object_count - 1;
    }
}

static int compare_symbols(const void *left, const void *right)
{
    return strcmp(((const struct entry *)left)->symbol, ((const struct entry *)right)->symbol);
}

static int compare_in_order(const void *left_pointer, const void *right_pointer)
{
    const struct entry *left = left_pointer, *right = right_pointer;

    return compare_symbols(left, right) ?: COMPARE(left->place, right->place);
}

static void sort_by_symbol(struct entry_list *list, bool code_only)
{
    struct entry *entries = list->entries;
    size_t kept = 0;

    for (size_t i = 0; i < list->count; i++)
        if (entries[i].is_code || !code_only)
            entries[kept++] = entries[i];
    list->count = kept;
    qsort(entries, kept, sizeof *entries, compare_in_order);
    for (uint32_t i = 0; i < kept; i++)
        entries[i].namesakes =
            i && compare_symbols(&entries[i - 1], &entries[i]) == 0 ? entries[i - 1].namesakes : i;
}

/* Static functions of one name lie in the order in which their objects are listed. */
static uint32_t take_definition(struct entry_list *list, const struct entry *found)
{
    struct entry *first = &list->entries[found->namesakes];
    size_t next = found->namesakes + first->taken;

    if (next == list->count || list->entries[next].namesakes != found->namesakes)
        return list->entries[next - 1].object;
    first->taken++;
    return list->entries[next].object;
}

static void assign_functions(struct object_map *map, struct entry_list *list,
                             const struct code *code)
{
    bool by_first_symbol = quirks_of(code)->objects_by_first_symbol;
    uint32_t object = NO_INDEX;

    sort_by_symbol(list, !by_first_symbol);
    map->object_of = XNEWVEC(uint32_t, code->function_count);
    for (size_t i = 0; i < code->function_count; i++) {
        const struct entry key = {.symbol = code->functions[i].symbol};
        const struct entry *found =
            bsearch(&key, list->entries, list->count, sizeof key, compare_symbols);

        if (!found)
            object = NO_INDEX;
        else if (by_first_symbol ? found->leads : code->functions[i].entry)
            object = by_first_symbol ? found->object : take_definition(list, found);
        map->object_of[i] = object;
    }
}

static bool holds_any_function(const struct object_map *map, const struct code *code)
{
    for (size_t i = 0; i < code->function_count; i++)
        if (map->object_of[i] != NO_INDEX)
            return true;
    return false;
}

bool object_map_read(struct object_map *map, const char *path, const struct code *code,
                     struct diagnostics *diagnostics)
{
    struct entry_list list = {0};
    struct text_file text;

    if (!text_file_read(&text, path))
        return fail(diagnostics, "%s: %s", path, strerror(errno));
    *map = (struct object_map){.text = text.bytes};

    bool parsed = parse(&text, path, &list, diagnostics);
    if (parsed) {
        number_objects(map, &list);
        assign_functions(map, &list, code);
        if (!holds_any_function(map, code))
            warning(diagnostics,
                    "%s: lists none of the profile's functions, so the order means nothing; "
                    "run nm -o, without -C, on the program's objects",
                    path);
    } else {
        object_map_free(map);
    }
    free(list.entries);
    return parsed;
}

void object_map_free(struct object_map *map)
{
    free(map->objects);
    free(map->object_of);
    free(map->text);
}
