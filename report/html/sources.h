/* The source that a page carries: that of the functions which samples met, and no other. */
#ifndef REPORT_HTML_SOURCES_H
#define REPORT_HTML_SOURCES_H

#include "report/base/json.h"
#include "report/base/text_map.h"
#include "report/code/source_file.h"
#include "report/model/source_lines.h"

/* The lines of a function in the file that defines it. */
struct source_range {
    uint32_t file; /* or NO_INDEX */
    uint32_t first, last;
};

struct sources {
    const struct model *model;
    bool omit_text;
    struct source_lines lines;
    struct text_map *numbers; /* from a path to an index of `files` */
    struct carried_file *files;
    size_t count, capacity;
};

struct sources sources_create(const struct model *model, bool omit_text);
void sources_free(struct sources *sources);

/* The file's number in the page; NO_INDEX for NULL. */
uint32_t sources_number(struct sources *sources, const char *path);

/* Takes in the function's text, if it has time. */
struct source_range sources_add_function(struct sources *sources, uint32_t function);

/* The field "files". It comes after every use of the functions above. */
void sources_write(struct json *json, const struct sources *sources);

#endif
