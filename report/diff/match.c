/* Matches in rounds, from the strictest likeness to the loosest. Each round sorts what is still
 * unmatched by a key, and pairs the functions whose keys are equal. */
#include "report/diff/match.h"

#include "report/base/array.h"

struct round {
    bool by_image, by_file;
    bool by_clone; /* "f.isra.0" is not "f" */
    bool in_order; /* pairs namesakes in order of address; otherwise leaves them for later */
};

static const struct round rounds[] = {
    {.by_image = true, .by_clone = true},
    {.by_image = true, .by_clone = true, .by_file = true, .in_order = true},
    {.by_image = true, .by_clone = true, .in_order = true},
    {.by_image = true},
    {.by_clone = true},
    {0},
};

struct entry {
    enum side side;
    uint32_t function;
    const char *path; /* of its image */
    char *key;
};

struct matching {
    const struct model *const *models;
    struct entry *entries; /* the unmatched */
    struct match *matches;
    size_t entry_count, match_count;
};

/* The same for "app-old" and "app-new", and for "libx.so.1.2" and "libx.so.1.3". */
static char *image_key(const struct profile *profile, uint32_t image)
{
    if (image == profile->executable)
        return xstrdup("");

    const char *name = lbasename(profile->images[image].path);
    const char *version = strstr(name, ".so.");
    return xstrndup(name, version ? (size_t)(version - name) + strlen(".so") : strlen(name));
}

static char *make_key(const struct model *model, uint32_t index, const struct round *round)
{
    const struct function *function = &model->code->functions[index];
    bool named = function_has_symbol(function);
    const char *name = named ? function->symbol : function_name(model->code, index);
    int length = named && !round->by_clone ? 1 + strcspn(name + !!*name, ".") : strlen(name);
    char *image = round->by_image ? image_key(model->profile, function->image) : NULL;
    uint32_t line;
    const char *file = round->by_file ? function_file(model->code, index, &line) : NULL;
    char *key = xasprintf("%s/%s/%.*s%s", image ? image : "", file ? lbasename(file) : "", length,
                          name, function->kind == FUNCTION_INLINED ? "/inlined" : "");

    free(image);
    return key;
}

static int compare_entries(const void *left, const void *right)
{
    const struct entry *a = left, *b = right;
    int order = strcmp(a->key, b->key);

    if (!order)
        order = COMPARE(a->side, b->side);
    if (!order)
        order = strcmp(a->path, b->path);
    return order ? order : COMPARE(a->function, b->function);
}

/* Pairs entries of one key, which are sorted by side, and marks those paired with NO_INDEX. */
static void pair_up(struct matching *matching, struct entry *entries, size_t count, bool in_order)
{
    size_t olds = 0;

    while (olds < count && entries[olds].side == OLD)
        olds++;
    for (size_t i = 0; (in_order || count == 2) && i < olds && olds + i < count; i++) {
        matching->matches[matching->match_count++] =
            (struct match){{entries[i].function, entries[olds + i].function}};
        entries[i].function = entries[olds + i].function = NO_INDEX;
    }
}

static void play_round(struct matching *matching, const struct round *round)
{
    struct entry *entries = matching->entries;
    size_t count = matching->entry_count;

    for (size_t i = 0; i < count; i++)
        entries[i].key = make_key(matching->models[entries[i].side], entries[i].function, round);
    qsort(entries, count, sizeof *entries, compare_entries);
    for (size_t start = 0, end = 0; start < count; start = end) {
        while (end < count && strcmp(entries[start].key, entries[end].key) == 0)
            end++;
        pair_up(matching, &entries[start], end - start, round->in_order);
    }
    matching->entry_count = 0;
    for (size_t i = 0; i < count; i++) {
        free(entries[i].key);
        if (entries[i].function != NO_INDEX)
            entries[matching->entry_count++] = entries[i];
    }
}

struct match *match_functions(const struct model *const models[SIDES], size_t *count)
{
    size_t most = models[OLD]->code->function_count + models[NEW]->code->function_count;
    struct matching matching = {models, XCNEWVEC(struct entry, most), XCNEWVEC(struct match, most),
                                0, 0};

    for (enum side side = OLD; side < SIDES; side++) {
        const struct model *model = models[side];

        for (uint32_t i = 0; i < model->code->function_count; i++)
            if (model->functions[i].shown && i != model->code->overhead)
                matching.entries[matching.entry_count++] = (struct entry){
                    side, i, model->profile->images[model->code->functions[i].image].path, NULL};
    }
    for (size_t i = 0; i < ARRAY_SIZE(rounds); i++)
        play_round(&matching, &rounds[i]);
    for (size_t i = 0; i < matching.entry_count; i++) {
        struct match *match = &matching.matches[matching.match_count++];

        *match = (struct match){{NO_INDEX, NO_INDEX}};
        match->function[matching.entries[i].side] = matching.entries[i].function;
    }
    free(matching.entries);
    *count = matching.match_count;
    return matching.matches;
}
