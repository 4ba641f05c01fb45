/* An arc is *passing* unless both its ends are in images that are never unloaded. Each end of a
 * cached one belongs to a group, such as a plugin's, and the arc expires with either group.
 * Call with the lock held. */
#ifndef MCOUNT_COUNT_PASSING_H
#define MCOUNT_COUNT_PASSING_H

#include "mcount/count/table.h"

/* Zeroed to begin with. It must not move or go while it has arcs. */
struct arc_group {
    struct passing_end *first;
};

/* Caches an arc for the calling thread, memory permitting. */
struct arc_counters;
void passing_cache(struct arc_counters *counters, struct arc_node arc, struct arc_group *of_caller,
                   struct arc_group *of_callee);

/* Expires the group's arcs in every thread, in time proportional to their number. */
void passing_expire(struct arc_group *group);

#endif
