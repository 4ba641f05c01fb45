/* What a walk needs to know about each code address, remembered from walk to walk. Fit for a
 * signal handler. Call without the lock, and with the recording open. */
#ifndef MCOUNT_UNWIND_SITES_H
#define MCOUNT_UNWIND_SITES_H

#include "mcount/unwind/step.h"

#define REMEMBERED_SITES 512
#define WALK_PLUGINS 8

enum site_kind {
    SITE_PLAIN,    /* `step` leads out of it */
    SITE_INVOLVED, /* only a full step does */
    SITE_NO_RULES,
    SITE_NOWHERE, /* in no image */
};

struct site {
    uintptr_t address;
    uint64_t link_address;
    uint32_t image;
    uint32_t into_function; /* if it has rules */
    uint32_t news;          /* in a plugin, how many announcements there had been */
    uint8_t kind;
    bool interrupted : 1;
    bool permanent : 1;
    bool planted : 1; /* a return address that no call left, as a coroutine's outermost is */
    struct plain_step step;
};

/* Zeroed to begin with; its fields are private but for `full`. */
struct sites {
    struct full_step full;
    size_t plugin_count;
    struct sighted_plugin {
        struct mapping mapping;
        uint32_t news;
        bool found;
    } plugins[WALK_PLUGINS];
    struct site passing;
    _Alignas(64) struct site remembered[REMEMBERED_SITES / 2][2];
};

/* A plugin is looked up anew in each walk, as another may have taken its place. */
void sites_begin_walk(struct sites *sites);

/* The site of the frame, which is good until the next call. If it is SITE_INVOLVED, `full` holds
 * its step. */
const struct site *sites_find(struct sites *sites, struct frame *frame);

#endif
