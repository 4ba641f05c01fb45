/* CRC-32, a byte at a time, from two 16-entry tables that the compiler works out. */
#include "gmonfmt/crc32.h"

#define STEP(c) (((c) >> 1) ^ ((c) % 2 * 0xedb88320u))
#define STEP4(c) STEP(STEP(STEP(STEP(c))))
#define LOW(n) STEP4(STEP4(n))
#define HIGH(n) STEP4(n)
#define ROW(f)                                                                                     \
    {                                                                                              \
        f(0u), f(1u), f(2u), f(3u), f(4u), f(5u), f(6u), f(7u), f(8u), f(9u), f(10u), f(11u),      \
            f(12u), f(13u), f(14u), f(15u)                                                         \
    }

/* A CRC is linear, so a byte's entry is the sum of the entries of its two halves. */
static const uint32_t low_half[16] = ROW(LOW);
static const uint32_t high_half[16] = ROW(HIGH);

uint32_t gmonfmt_crc32(uint32_t crc, const void *bytes, size_t size)
{
    const unsigned char *byte = bytes;

    crc = ~crc;
    for (size_t i = 0; i < size; i++) {
        crc ^= byte[i];
        crc = (crc >> 8) ^ low_half[crc & 15] ^ high_half[(crc >> 4) & 15];
    }
    return ~crc;
}
