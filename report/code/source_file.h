/* The text of a source file that debug information names. */
#ifndef REPORT_CODE_SOURCE_FILE_H
#define REPORT_CODE_SOURCE_FILE_H

#include "report/base/text_file.h"
#include "report/code/code.h"

/* Looks under the sysroot, where the file was compiled, and in the folders of -I. If it is not
 * there, warns, unless `diagnostics` is NULL. */
bool source_file_read(const struct code *code, const char *path, struct text_file *text,
                      struct diagnostics *diagnostics);

/* The same, split into lines. Line n is lines[n - 1]. */
struct source_text {
    char **lines;
    size_t count;
    char *bytes;
};

/* Also warns if the file was changed after `image` was built. */
bool source_text_read(const struct code *code, const char *path, uint32_t image,
                      struct source_text *text, struct diagnostics *diagnostics);
void source_text_free(struct source_text *text);

#endif
