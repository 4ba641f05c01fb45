/* The generation word, which the hit path reads on every call.
 *
 *   0          not started, or this is a forked child that has not been noticed yet
 *   negative   not counting
 *   positive   counting; a cached arc is good if its stamp is at least this
 *
 * It advances whenever an address may have come to mean something else. Change it with the lock
 * held. */
#ifndef MCOUNT_GENERATION_H
#define MCOUNT_GENERATION_H

#include "cpu.h"

#include <stdbool.h>
#include <stdint.h>

/* Alone on a page that the kernel zeroes in a child, however the child was forked. */
extern union generation_page {
    int64_t word;
    char page[CPU_LARGEST_PAGE];
} generation __attribute__((visibility("hidden")));

/* The stamp of an arc whose images are both permanent. */
#define GENERATION_FOREVER INT64_MAX

enum image_news {
    IMAGES_CHANGED,
    IMAGES_UNLOAD_BEGINS,
    IMAGES_UNLOAD_ENDS,
};

static inline int64_t generation_word(void)
{
    return __atomic_load_n(&generation.word, __ATOMIC_RELAXED);
}

/* At start-up and in a forked child. */
void generation_start(void);

void generation_set_counting(bool counting);
void generation_advance(void);

/* Word from a wrapper or a hook that images have come or gone, or are about to. */
void generation_announce(enum image_news news);
uint64_t generation_announcements(void);

/* False while an unload is in progress: an address may then change its meaning at any moment,
 * so nothing about a plugin may be cached. */
bool generation_settled(void);

/* The stamp for an arc that is cached now. */
int64_t generation_stamp(void);

#endif
