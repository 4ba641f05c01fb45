/* The command line's words, with each @file replaced by the words in it. */
#ifndef REPORT_CLI_WORDS_H
#define REPORT_CLI_WORDS_H

#include "report/base/error.h"

/* Returns a vector for freeargv, or NULL after a failure. A word stays as it is unless it names a
 * text file, so "@libcore.so" remains a symspec even beside that library. */
char **expand_words(char *const *words, struct diagnostics *diagnostics);

#endif
