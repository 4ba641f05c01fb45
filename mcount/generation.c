/* Derives the generation word from the state behind it, which a fork leaves intact. */
#include "mcount/generation.h"

#include "mcount/base/sys.h"

#include <sys/mman.h>

union generation_page generation __attribute__((aligned(CPU_LARGEST_PAGE)));

static struct {
    int64_t current;
    bool counting;
    uint64_t announcements;
    unsigned unloads; /* in progress */
} state;

static void publish(void)
{
    __atomic_store_n(&generation.word, state.counting ? state.current : -1, __ATOMIC_SEQ_CST);
}

void generation_start(void)
{
    if (!state.current)
        SYS(madvise, &generation, sizeof generation, MADV_WIPEONFORK);
    state.unloads = 0;
    generation_advance();
}

void generation_set_counting(bool counting)
{
    state.counting = counting;
    publish();
}

void generation_advance(void)
{
    state.current++;
    publish();
}

void generation_announce(enum image_news news)
{
    if (news == IMAGES_UNLOAD_BEGINS)
        state.unloads++;
    else if (news == IMAGES_UNLOAD_ENDS && state.unloads > 0) /* a destructor may have forked */
        state.unloads--;
    state.announcements++;
    generation_advance();
}

uint64_t generation_announcements(void)
{
    return state.announcements;
}

bool generation_settled(void)
{
    return state.unloads == 0;
}

int64_t generation_stamp(void)
{
    return state.current;
}
