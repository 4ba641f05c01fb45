/* Lists of words from the command line, to which the texts belong. */
#ifndef REPORT_BASE_WORD_LIST_H
#define REPORT_BASE_WORD_LIST_H

#include "report/base/array.h"

/* Starts zeroed. Free `words`. */
struct word_list {
    const char **words;
    size_t count, capacity;
};

/* What a pair of gprof's options, such as -p and -P, has named. */
struct spec_lists {
    struct word_list include, exclude;
};

static inline void word_list_add(struct word_list *list, const char *word)
{
    *ARRAY_PUSH(list->words, list->count, list->capacity) = word;
}

/* Appends " OPTION=WORD" for each word to `text`, which it replaces. */
static inline char *word_list_describe(char *text, const char *option, const struct word_list *list)
{
    for (size_t i = 0; i < list->count; i++)
        text = reconcat(text, text, " ", option, "=", list->words[i], NULL);
    return text;
}

#endif
