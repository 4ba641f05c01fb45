/* Word from a wrapper or a hook that images have come or gone, or are about to.
 * Call with the lock held. */
#ifndef MCOUNT_IMAGE_NEWS_H
#define MCOUNT_IMAGE_NEWS_H

#include <stdbool.h>
#include <stdint.h>

enum image_news {
    IMAGES_CHANGED,
    IMAGES_UNLOAD_BEGINS,
    IMAGES_UNLOAD_ENDS,
};

/* Also expires every cached arc that touches a plugin. */
void news_announce(enum image_news news);

/* How many announcements there have been. */
uint64_t news_count(void);

/* False while an unload is in progress: an address may then change its meaning at any moment,
 * so nothing about a plugin may be cached. To expire arcs only before or after the unload would
 * credit the next plugin's calls to the old one. */
bool news_settled(void);

/* In a forked child. */
void news_forget(void);

#endif
