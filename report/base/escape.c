/* Escapes control characters and broken UTF-8, whatever the locale. */
#include "report/base/escape.h"

#include "report/base/array.h"

#include <stdbool.h>
#include <stdint.h>

#define ESCAPE_LENGTH (sizeof "\\xNN" - 1)

/* The length of the character at `text`, or 0 if it is not well-formed UTF-8. */
static size_t decode(const char *text, uint32_t *code)
{
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    const unsigned char *bytes = (const unsigned char *)text;

    *code = bytes[0];
    if (bytes[0] < 0x80)
        return 1;
    if (bytes[0] < 0xc0 || bytes[0] >= 0xf8)
        return 0;

    size_t length = 2 + (bytes[0] >= 0xe0) + (bytes[0] >= 0xf0);
    *code &= 0x7fU >> length;
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
        *code = *code << 6 | (bytes[i] & 0x3f);
    }
    bool surrogate = *code >= 0xd800 && *code <= 0xdfff;
    return *code < least[length] || *code > 0x10ffff || surrogate ? 0 : length;
}

static bool is_control(uint32_t code)
{
    return code < 0x20 || (code >= 0x7f && code < 0xa0);
}

/* How many bytes at the start of `text` can be printed as they are. */
static size_t plain_length(const char *text, bool in_json)
{
    const char *at = text;
    uint32_t code;

    for (size_t length; (length = decode(at, &code)) && !is_control(code); at += length)
        if (in_json && (code == '"' || code == '\\'))
            break;
    return (size_t)(at - text);
}

char *escape_text(const char *text)
{
    size_t plain = plain_length(text, false);
    char *copy = xmalloc(plain + ESCAPE_LENGTH * strlen(text + plain) + 1);
    char *end = mempcpy(copy, text, plain);

    for (text += plain; *text; text += plain) {
        end += sprintf(end, "\\x%02x", (unsigned char)*text++);
        plain = plain_length(text, false);
        end = mempcpy(end, text, plain);
    }
    *end = '\0';
    return copy;
}

void print_escaped(FILE *out, const char *text)
{
    char *escaped = escape_text(text);

    fputs(escaped, out);
    free(escaped);
}

/* Prints the character or stray byte at `text` as a JSON escape, and returns its length. */
static size_t print_json_escape(FILE *out, const char *text)
{
    uint32_t code;
    size_t length = decode(text, &code);

    if (!length)
        fprintf(out, "\\\\x%02x", (unsigned char)*text);
    else if (is_control(code))
        fprintf(out, "\\u%04x", code);
    else
        fprintf(out, "\\%c", *text);
    return length ? length : 1;
}

void print_json_string(FILE *out, const char *text)
{
    if (!text) {
        fputs("null", out);
        return;
    }
    fputc('"', out);
    while (*text) {
        text += fwrite(text, 1, plain_length(text, true), out);
        if (ferror(out))
            return;
        if (*text)
            text += print_json_escape(out, text);
    }
    fputc('"', out);
}
