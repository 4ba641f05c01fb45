/* Compares each part of the spec with the same part of each function, by edit distance. */
#include "report/code/suggestions.h"

#include "report/code/symspec.h"

#include <ctype.h>
#include <sys/param.h>

#define MOST_SUGGESTIONS 3
#define LONGEST_COMPARED 100

/* The specs that are nearest so far, all equally. */
struct nearest {
    char *specs[MOST_SUGGESTIONS];
    size_t count, distance;
};

/* In any case. A name that only adds to what was typed is no further than a slip or two. */
static size_t distance(const char *typed, const char *name)
{
    size_t row[LONGEST_COMPARED + 1], length = strnlen(typed, LONGEST_COMPARED);

    for (size_t i = 0; i <= length; i++)
        row[i] = i;
    for (size_t j = 0; j < LONGEST_COMPARED && name[j]; j++) {
        size_t diagonal = row[0]++;

        for (size_t i = 1; i <= length; i++) {
            size_t changed = diagonal + (tolower((unsigned char)typed[i - 1]) !=
                                         tolower((unsigned char)name[j]));

            diagonal = row[i];
            row[i] = MIN(changed, MIN(row[i], row[i - 1]) + 1);
        }
    }
    return length > 2 && strcasestr(name, typed) ? MIN(row[length], 2) : row[length];
}

static void consider(struct nearest *nearest, size_t distance, const char *before, const char *name)
{
    if (distance > nearest->distance)
        return;
    while (distance < nearest->distance && nearest->count)
        free(nearest->specs[--nearest->count]);
    nearest->distance = distance;

    char *spec = concat(before, name, NULL);
    bool wanted = nearest->count < MOST_SUGGESTIONS;
    for (size_t i = 0; i < nearest->count; i++)
        wanted &= strcmp(nearest->specs[i], spec) != 0;
    if (wanted)
        nearest->specs[nearest->count++] = spec;
    else
        free(spec);
}

static void consider_function(struct nearest *nearest, const struct code *code, uint32_t function,
                              const struct symspec *spec, const char *typed)
{
    const char *name = function_source_name(code, function), *scope = strrchr(name, ':');
    uint32_t line;
    const char *file = spec->file && !spec->function ? function_file(code, function, &line) : NULL;

    consider(nearest, MIN(distance(typed, name), distance(typed, scope ? scope + 1 : name)), "",
             name);
    if (file)
        consider(nearest, distance(lbasename(typed), lbasename(file)), "", lbasename(file));
}

char *suggest_specs(const struct code *code, const char *text)
{
    struct symspec spec = symspec_parse(text);
    char *typed = xstrdup(spec.function ?: spec.file ?: spec.image ?: ""), *answer = xstrdup("");

    typed[strcspn(typed, "(<")] = '\0';

    struct nearest nearest = {.distance = (strlen(typed) + 1) / 2};
    for (uint32_t i = 0; (spec.function || spec.file) && i < code->function_count; i++)
        if (function_has_symbol(&code->functions[i]))
            consider_function(&nearest, code, i, &spec, typed);
    for (size_t i = 0; *typed && i < code->profile->image_count; i++)
        consider(&nearest, distance(typed, code->image_labels[i]), "@", code->image_labels[i]);
    for (size_t i = 0; i < nearest.count; i++) {
        answer = reconcat(answer, answer,
                          !i                      ? "; did you mean '"
                          : i + 1 < nearest.count ? ", '"
                                                  : " or '",
                          nearest.specs[i], i + 1 < nearest.count ? "'" : "'?", NULL);
        free(nearest.specs[i]);
    }
    free(typed);
    symspec_free(&spec);
    return answer;
}
