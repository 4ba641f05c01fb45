/* Build IDs as text. */
#ifndef REPORT_BASE_HEX_H
#define REPORT_BASE_HEX_H

#include <stddef.h>

/* Lower-case hex, to be freed; NULL if there are no bytes. */
char *hex_encode(const unsigned char *bytes, size_t size);

/* The reverse, to be freed. */
unsigned char *hex_decode(const char *hex, size_t *size);

#endif
