/* Counts announcements, and the unloads that have begun and not ended. */
#include "mcount/image/news.h"

#include "mcount/count/table.h"

static uint64_t announcements;
static unsigned unloads;

void news_announce(enum image_news news)
{
    if (news == IMAGES_UNLOAD_BEGINS)
        unloads++;
    else if (news == IMAGES_UNLOAD_ENDS && unloads > 0) /* a destructor may have forked */
        unloads--;
    announcements++;
    table_expire_all();
}

uint64_t news_count(void)
{
    return announcements;
}

bool news_settled(void)
{
    return unloads == 0;
}

void news_forget(void)
{
    unloads = 0;
}
