/* How one thread comes and goes on the CPU. That decides whether the kernel's tick can be believed
 * for it, and whether it can afford the perf clock. Call from that thread, inside a guard. */
#ifndef MCOUNT_SAMPLE_RHYTHM_H
#define MCOUNT_SAMPLE_RHYTHM_H

#include <stdbool.h>
#include <stdint.h>

#define RHYTHM_PHASES 8

struct stretch {
    uint64_t cpu_ns, wall_ns;
    uint64_t switches; /* for any reason */
    uint64_t breaks;   /* its own sleeps and yields */
};

struct rhythm {
    struct stretch last; /* the totals at the last look */
    uint64_t yields;
    bool broke; /* since the last phase was noted */
    uint16_t phases[RHYTHM_PHASES];
};

/* What has passed since the last look. */
struct stretch rhythm_look(struct rhythm *rhythm, uint64_t now_ns);

/* Notes where between two ticks the last look fell. Only for a look that the perf clock timed. */
void rhythm_note_phase(struct rhythm *rhythm);

/* Whether those phases show that the thread keeps step with the tick. */
bool rhythm_keeps_step(const struct rhythm *rhythm);

#endif
