/* Word from a wrapper or a hook that images have come or gone, or are about to, and how long what
 * is known of an image outlives it. Call with the lock held. */
#ifndef MCOUNT_IMAGE_NEWS_H
#define MCOUNT_IMAGE_NEWS_H

#include "mcount/count/passing.h"

#include <stdbool.h>
#include <stdint.h>

/* Copies of other releases send these too. */
enum image_news {
    IMAGES_CHANGED,
    IMAGES_UNLOAD_BEGINS,
    IMAGES_UNLOAD_ENDS,
};

/* How far a plugin can be relied on to say that it is going (see notice.h). */
enum trust {
    /* Any news may be of its end. While a dlclose is in progress its addresses may change their
     * meaning at any moment, so nothing about it may be cached: to expire arcs only before or
     * after would credit the next plugin's calls to it. */
    TRUST_NONE,
    TRUST_SOME, /* it will say so in our dlclose, but IMAGES_CHANGED may be of its end */
    TRUST_FULL, /* no news is about it but its own */
};

struct news {
    uint64_t counts[TRUST_FULL + 1];
    struct arc_group groups[TRUST_FULL];
    unsigned unloads;
    uint64_t lulls; /* how often `unloads` has fallen to 0 */
};

/* Also expires the arcs of the plugins that it may be about. Returns whether it ends the calling
 * thread's outermost dlclose. */
bool news_announce(enum image_news news);

/* How much news there has been that may be about a plugin with this trust. */
uint64_t news_count(enum trust trust);

/* The group for the arcs of all plugins with this trust, which is less than full. */
struct arc_group *news_group(enum trust trust);

/* Whether no thread is inside dlclose, and whether this one is. */
bool news_settled(void);
bool news_closing(void);

/* A moment by which a dlclose that begins after now will have ended, and so, as the loader does one
 * at a time, every unload that is in progress now. */
uint64_t news_horizon(void);
bool news_is_past(uint64_t horizon);

#endif
