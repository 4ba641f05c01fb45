/* Symspecs: how the command line names functions, source files, lines, images and arcs. */
#ifndef REPORT_CODE_SYMSPEC_H
#define REPORT_CODE_SYMSPEC_H

#include "report/code/code.h"

/* A part that is NULL, or a line of 0, matches anything. */
struct symspec {
    char *file, *function, *image;
    uint32_t line;
};

/* Every text is a symspec. */
struct symspec symspec_parse(const char *text);

/* The same for a text without an image, given the colon after its file, or NULL. */
struct symspec symspec_split(const char *text, const char *colon);

void symspec_free(struct symspec *spec);

/* The slash that divides "caller/callee", or NULL if the text names no arc. */
const char *symspec_arc_slash(const char *text);

/* Whether the function is in the spec's file and starts on its line. */
bool symspec_matches_source(const struct code *code, uint32_t function, const struct symspec *spec);

/* Sets `selected` for each function that the text matches, leaving the others as they are.
 * Returns whether there was one. Options reach it through the policy. */
bool symspec_select(const struct code *code, const char *text, bool *selected);

/* The policy's `select`, for the first `length` bytes, with a warning if nothing matches. */
bool symspec_select_or_warn(const struct code *code, const char *text, size_t length,
                            bool *selected, struct diagnostics *diagnostics);

#endif
