/* Converts between bytes and hex digits. */
#include "report/base/hex.h"

#include "report/base/array.h"

#include <stdio.h>

char *hex_encode(const unsigned char *bytes, size_t size)
{
    char *hex = size ? xmalloc(2 * size + 1) : NULL;

    for (size_t i = 0; i < size; i++)
        sprintf(hex + 2 * i, "%02x", bytes[i]);
    return hex;
}

unsigned char *hex_decode(const char *hex, size_t *size)
{
    *size = hex ? strlen(hex) / 2 : 0;
    unsigned char *bytes = xmalloc(*size);

    for (size_t i = 0; i < *size; i++)
        bytes[i] = strtoul((char[]){hex[2 * i], hex[2 * i + 1], '\0'}, NULL, 16);
    return bytes;
}
