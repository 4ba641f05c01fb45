/* Reads a whole file, pipe or device, and hands it out by lines. */
#include "report/base/text_file.h"

#include "report/base/array.h"

#include <errno.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

bool text_file_read(struct text_file *file, const char *path)
{
    FILE *stream = fopen(path, "r");
    size_t capacity = 0;

    *file = (struct text_file){0};
    if (!stream)
        return false;
    /* Reading stops at a NUL, which no text holds, so a large binary costs nothing. */
    ssize_t size = getdelim(&file->bytes, &capacity, '\0', stream);
    int cause = ferror(stream) ? errno : 0;
    fclose(stream);
    if (size < 0) {
        free(file->bytes);
        file->bytes = cause ? NULL : xstrdup("");
        errno = cause;
        return !cause;
    }
    file->size = (size_t)size;
    file->is_binary = file->bytes[size - 1] == '\0';
    if (strncmp(file->bytes, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0)
        file->offset = strlen(BYTE_ORDER_MARK);
    return true;
}

char *text_file_next_line(struct text_file *file)
{
    if (file->offset >= file->size)
        return NULL;

    char *line = file->bytes + file->offset, *end = line + strcspn(line, "\r\n");
    file->offset = (size_t)(end - file->bytes) + (end[0] == '\r' && end[1] == '\n' ? 2 : 1);
    *end = '\0';
    return line;
}
