/* Text that users write, which may come with a byte-order mark, CRLF or no last newline. */
#ifndef REPORT_BASE_TEXT_FILE_H
#define REPORT_BASE_TEXT_FILE_H

#include <stdbool.h>
#include <stddef.h>

struct text_file {
    char *bytes; /* up to the first NUL, or with one added; the caller frees it */
    size_t size;
    size_t offset;  /* of the next line; at first, past any byte-order mark */
    bool is_binary; /* it holds a NUL, as a binary or UTF-16 does */
};

/* Fails with the cause in errno. */
bool text_file_read(struct text_file *file, const char *path);

/* The next line, ended in place by a NUL for its line break; NULL after the last. */
char *text_file_next_line(struct text_file *file);

#endif
