/* Finds clashing names by sorting, and spells longer ones only for those. */
#include "report/code/distinct.h"

#include "report/base/array.h"
#include "report/base/escape.h"

#include <inttypes.h>
#include <sys/param.h>

struct naming {
    char **names;
    int levels;
    name_speller *spell;
    const void *context;
};

static int compare_names(const void *left, const void *right, void *names)
{
    return strcmp(((char **)names)[*(const size_t *)left],
                  ((char **)names)[*(const size_t *)right]);
}

static bool are_one_thing(const struct naming *naming, const size_t *items, size_t count)
{
    char *first = naming->spell(naming->context, items[0], naming->levels - 1);
    bool alike = true;

    for (size_t i = 1; i < count && alike; i++) {
        char *other = naming->spell(naming->context, items[i], naming->levels - 1);

        alike = strcmp(first, other) == 0;
        free(other);
    }
    free(first);
    return alike;
}

/* Respells at `level` the items that clash. Returns whether there were any. */
static bool settle_clashes(struct naming *naming, size_t *items, size_t count, int level)
{
    bool clashed = false;

    qsort_r(items, count, sizeof *items, compare_names, naming->names);
    for (size_t start = 0, end = 0; start < count; start = end) {
        while (end < count && compare_names(&items[start], &items[end], naming->names) == 0)
            end++;
        if (end - start == 1 || are_one_thing(naming, &items[start], end - start))
            continue;
        clashed = true;
        for (size_t i = start; i < end; i++) {
            free(naming->names[items[i]]);
            naming->names[items[i]] = naming->spell(naming->context, items[i], level);
        }
    }
    return clashed;
}

char **distinct_names(size_t count, int levels, name_speller *spell, const void *context)
{
    struct naming naming = {XCNEWVEC(char *, count), levels, spell, context};
    size_t *items = XCNEWVEC(size_t, count);
    size_t named = 0;

    for (size_t i = 0; i < count; i++) {
        naming.names[i] = spell(context, i, 0);
        if (naming.names[i])
            items[named++] = i;
    }
    for (int level = 1; level < levels; level++)
        if (!settle_clashes(&naming, items, named, level))
            break;
    free(items);
    return naming.names;
}

struct function_naming {
    const struct code *code;
    enum name_detail least;
};

static char *spell_function(const void *context, size_t function, int level)
{
    const struct function_naming *naming = context;
    const struct code *code = naming->code;
    uint32_t line;

    level = MAX(level, (int)naming->least);
    if (level == BY_NAME)
        return escape_text(function_title(code, function));

    char *label = concat(function_label(code, function),
                         level > BY_IMAGE ? function_mark(code, function) : "", NULL);
    const char *path = level == BY_FILE ? function_file(code, function, &line) : NULL;
    char *detail = path ? escape_text(lbasename(path)) : NULL;

    if (level == BY_ADDRESS)
        detail = xasprintf("0x%" PRIx64, code->functions[function].address);
    if (detail)
        label = reconcat(label, label, " [", detail, "]", NULL);
    free(detail);
    return label;
}

char **distinct_function_names(const struct code *code, enum name_detail least)
{
    return distinct_names(code->function_count, BY_ADDRESS + 1, spell_function,
                          &(struct function_naming){code, least});
}

void free_names(char **names, size_t count)
{
    for (size_t i = 0; i < count; i++)
        free(names[i]);
    free(names);
}
