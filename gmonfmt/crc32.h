/* The CRC-32 of gzip and PNG. The runtime links libc alone, so zlib's cannot serve. */
#ifndef GMONFMT_CRC32_H
#define GMONFMT_CRC32_H

#include <stddef.h>
#include <stdint.h>

/* Continues `crc`, which starts at 0, over `size` bytes. Fit for a signal handler. */
uint32_t gmonfmt_crc32(uint32_t crc, const void *bytes, size_t size);

#endif
