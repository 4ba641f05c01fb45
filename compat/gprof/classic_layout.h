/* The constants of gprof's file formats, for their reader and their writer. */
#ifndef COMPAT_GPROF_CLASSIC_LAYOUT_H
#define COMPAT_GPROF_CLASSIC_LAYOUT_H

#include <stddef.h>
#include <stdint.h>

#define CLASSIC_MAGIC "gmon"
#define CLASSIC_MAGIC_SIZE 4
#define CLASSIC_VERSION 1
#define CLASSIC_SPARE_SIZE 12
#define CLASSIC_UNIT_SIZE 15
#define CLASSIC_BIN_SIZE 2
#define CLASSIC_SECONDS "seconds"

enum classic_tag {
    CLASSIC_TAG_HISTOGRAM = 0,
    CLASSIC_TAG_ARC = 1,
    CLASSIC_TAG_BLOCKS = 2,
};

#define BSD44_VERSION 0x00051879
#define BSD_RATE 100 /* the old layout states none */

/* Low, high and size; 4.4BSD adds a version, a rate and spare bytes. */
#define BSD_HEADER_SIZE(pointer_size) (2 * (size_t)(pointer_size) + sizeof(uint32_t))
#define BSD44_HEADER_SIZE(pointer_size)                                                            \
    (BSD_HEADER_SIZE(pointer_size) + 2 * sizeof(uint32_t) + CLASSIC_SPARE_SIZE)

#endif
