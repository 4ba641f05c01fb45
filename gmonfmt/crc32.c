/* CRC-32, from two 16-entry tables that the compiler works out. A long run of bytes is taken eight
 * at a time, through larger tables that are made from those when first needed. */
#include "gmonfmt/crc32.h"

#include <stdbool.h>

#define SLICES 8
#define LONG_RUN 2048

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

/* Entry n of table k is the effect of the byte n, followed by k zeros. Any number of threads may
 * make them at once, since all store the same. */
static uint32_t slices[SLICES][256];
static bool slices_made;

static uint32_t add_byte(uint32_t crc, unsigned char byte)
{
    crc ^= byte;
    return (crc >> 8) ^ low_half[crc & 15] ^ high_half[(crc >> 4) & 15];
}

static void make_slices(void)
{
    if (__atomic_load_n(&slices_made, __ATOMIC_ACQUIRE))
        return;
    for (uint32_t n = 0; n < 256; n++)
        for (uint32_t k = 0, crc = n; k < SLICES; k++)
            slices[k][n] = crc = add_byte(crc, 0);
    __atomic_store_n(&slices_made, true, __ATOMIC_RELEASE);
}

static uint32_t add_eight(uint32_t crc, const unsigned char *byte)
{
    return slices[7][(crc ^ byte[0]) & 255] ^ slices[6][(crc >> 8 ^ byte[1]) & 255] ^
           slices[5][(crc >> 16 ^ byte[2]) & 255] ^ slices[4][crc >> 24 ^ byte[3]] ^
           slices[3][byte[4]] ^ slices[2][byte[5]] ^ slices[1][byte[6]] ^ slices[0][byte[7]];
}

uint32_t gmonfmt_crc32(uint32_t crc, const void *bytes, size_t size)
{
    const unsigned char *byte = bytes;

    crc = ~crc;
    if (size >= LONG_RUN) {
        make_slices();
        for (; size >= SLICES; size -= SLICES, byte += SLICES)
            crc = add_eight(crc, byte);
    }
    for (; size > 0; size--)
        crc = add_byte(crc, *byte++);
    return ~crc;
}
