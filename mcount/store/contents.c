/* Seals, discards or totals the arena's records. */
#include "mcount/store/contents.h"

#include "mcount/base/map.h"
#include "mcount/base/sys.h"
#include "mcount/image/jit.h"
#include "mcount/sample/samples.h"
#include "mcount/store/arena.h"
#include "mcount/store/recording.h"

struct arc_cursor {
    struct arena_record record;
    struct arc_block block;
    size_t next;
    struct gmonfmt_arc *arc;
    uint64_t calls; /* since the last reset */
};

/* Steps a zeroed cursor through the arcs that have been taken. */
static bool next_arc(struct arc_cursor *cursor)
{
    for (;;) {
        while (cursor->next < cursor->block.count) {
            size_t i = cursor->next++;
            uint64_t count = __atomic_load_n(&cursor->block.counts[i], __ATOMIC_ACQUIRE);

            cursor->arc = &cursor->block.arcs[i];
            cursor->calls = count - cursor->arc->discarded;
            if (cursor->calls)
                return true;
        }
        if (!arena_next(&cursor->record))
            return false;
        cursor->next = 0;
        cursor->block = arc_block_at(cursor->record.body,
                                     cursor->record.tag == GMONFMT_ARCS ? cursor->record.size : 0);
    }
}

static void write_arc(struct gmonfmt_writer *writer, struct gmonfmt_arc arc, uint64_t calls)
{
    arc.discarded = 0;
    gmonfmt_write_arc(writer, &arc, calls);
}

/* Each thread has its own entry for an arc; the file gets their sum, memory permitting. */
static void write_arcs(struct gmonfmt_writer *writer, size_t threads)
{
    struct map sums = {0};

    for (struct arc_cursor cursor = {0}; next_arc(&cursor);) {
        uint64_t *sum = threads > 1 ? map_at(&sums, arc_key(cursor.arc)) : NULL;

        if (sum)
            *sum += cursor.calls;
        else
            write_arc(writer, *cursor.arc, cursor.calls);
    }
    for (struct arc_cursor cursor = {0}; sums.count && next_arc(&cursor);) {
        uint64_t *sum = map_at(&sums, arc_key(cursor.arc));

        if (sum && *sum) {
            write_arc(writer, *cursor.arc, *sum);
            *sum = 0;
        }
    }
    map_free(&sums);
}

static bool add_to(uint64_t *sum, uint64_t amount)
{
    if (sum)
        *sum += amount;
    return sum;
}

static uint64_t take_from(uint64_t *sum)
{
    uint64_t amount = sum ? *sum : 0;

    if (sum)
        *sum = 0;
    return amount;
}

/* Steps a zeroed record through the samples that hold anything. Each is given the window that it
 * would have if it were taken now. */
static bool next_sample(struct arena_record *record, uint16_t scale, struct gmonfmt_sample *sample)
{
    while (arena_next(record)) {
        if (record->tag != GMONFMT_SAMPLES)
            continue;
        *sample = *(const struct gmonfmt_sample *)record->body;
        if (sample->scale < scale) {
            sample->window = (uint32_t)((uint64_t)sample->window >> (scale - sample->scale));
            sample->scale = scale;
        }
        if (sample->ns)
            return true;
    }
    return false;
}

/* `what` tells the sum of times from that of hits. */
static uint64_t *sum_of(struct map *sums, const struct gmonfmt_sample *sample, uint64_t what)
{
    return map_at(sums,
                  (struct map_key){(uint64_t)sample->node << 32 | (uint64_t)sample->scale << 16 |
                                       (uint64_t)sample->measure << 2 | what,
                                   sample->thread, sample->window});
}

/* The narrow windows of the run's beginning are joined, memory permitting. */
static void write_samples(struct gmonfmt_writer *writer, uint16_t scale)
{
    enum {
        TIME = 1,
        HITS = 2
    };
    struct map sums = {0};
    struct gmonfmt_sample sample;
    bool summed = true;

    for (struct arena_record record = {0}; summed && next_sample(&record, scale, &sample);)
        summed = add_to(sum_of(&sums, &sample, TIME), sample.ns) &&
                 add_to(sum_of(&sums, &sample, HITS), sample.hits);
    for (struct arena_record record = {0}; next_sample(&record, scale, &sample);) {
        if (summed) {
            sample.ns = take_from(sum_of(&sums, &sample, TIME));
            sample.hits = take_from(sum_of(&sums, &sample, HITS));
        }
        if (sample.ns)
            gmonfmt_write_sample(writer, &sample);
    }
    map_free(&sums);
}

static void write_process(struct gmonfmt_writer *writer, const struct arena_record *record,
                          enum gmonfmt_ending ending)
{
    struct gmonfmt_process process = *(struct gmonfmt_process *)record->body;
    struct gmonfmt_body body = {
        GMONFMT_PROCESS,
        {{&process, sizeof process},
         {(const char *)record->body + sizeof process, record->size - sizeof process}}};

    process.ending = ending;
    process.flags &= ~(uint32_t)GMONFMT_PROCESS_SPILLED;
    gmonfmt_write_record(writer, &body);
}

int contents_seal(int fd, enum gmonfmt_ending ending)
{
    static struct gmonfmt_writer writer;
    size_t threads = 0;

    gmonfmt_writer_begin(&writer, fd, CPU_MACHINE, sizeof(void *));
    for (struct arena_record record = {0}; arena_next(&record);) {
        threads += record.tag == GMONFMT_THREAD;
        if (record.tag == GMONFMT_PROCESS)
            write_process(&writer, &record, ending);
        else if (record.tag == GMONFMT_NODES)
            gmonfmt_write_node(&writer, record.body);
        else if (record.tag == GMONFMT_IMAGE || record.tag == GMONFMT_SYMBOL ||
                 record.tag == GMONFMT_THREAD)
            gmonfmt_write_record(&writer,
                                 &(struct gmonfmt_body){record.tag, {{record.body, record.size}}});
    }
    write_samples(&writer, samples_scale(recording_elapsed_ns(sys_clock_ns(CLOCK_MONOTONIC))));
    write_arcs(&writer, threads);
    jit_write_names(&writer);

    int error = gmonfmt_writer_seal(&writer);

    sys_cancel_signal_of(error);
    return arena_is_intact() ? error : ESTALE;
}

uint64_t contents_calls(void)
{
    uint64_t calls = 0;

    for (struct arc_cursor cursor = {0}; next_arc(&cursor);)
        calls += cursor.calls;
    return calls;
}

void contents_discard(void)
{
    /* Only its own thread may write a count, since it does so without an atomic. */
    for (struct arc_cursor cursor = {0}; next_arc(&cursor);)
        cursor.arc->discarded += cursor.calls;
    for (struct arena_record record = {0}; arena_next(&record);) {
        struct gmonfmt_sample *sample = record.body;
        struct gmonfmt_thread *thread = record.body;

        if (record.tag == GMONFMT_SAMPLES)
            sample->ns = sample->hits = 0;
        else if (record.tag == GMONFMT_THREAD)
            thread->cpu_ns = thread->sampled_ns = thread->hits = thread->began_ns =
                thread->lifetime_ns = 0;
    }
}

void contents_count_spilled(struct gmonfmt_process *process)
{
    for (struct arc_cursor cursor = {0}; next_arc(&cursor);)
        if (!cursor.record.in_file)
            process->lost_calls += cursor.calls;
    for (struct arena_record record = {0}; arena_next(&record);)
        if (record.tag == GMONFMT_SAMPLES && !record.in_file)
            process->lost_samples += ((const struct gmonfmt_sample *)record.body)->hits;
}
