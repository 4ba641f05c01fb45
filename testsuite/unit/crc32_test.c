/* The CRC is zlib's, whatever the length of the run and wherever it is split. */
#include "gmonfmt/crc32.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <zlib.h>

#include <cmocka.h>

static void equals_zlib(void **state)
{
    unsigned char bytes[6000];
    unsigned seed = 1;

    (void)state;
    for (size_t i = 0; i < sizeof bytes; i++)
        bytes[i] = (unsigned char)rand_r(&seed);
    for (size_t split = 0; split <= sizeof bytes; split += 13) {
        uint32_t first = gmonfmt_crc32(0, bytes, split);

        assert_int_equal(first, crc32(0, bytes, (uInt)split));
        assert_int_equal(gmonfmt_crc32(first, bytes + split, sizeof bytes - split),
                         crc32(0, bytes, sizeof bytes));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(equals_zlib)};

    return cmocka_run_group_tests(tests, NULL, NULL);
}
