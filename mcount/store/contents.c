/* Seals, discards or totals the arena's records. */
#include "mcount/store/contents.h"

#include "mcount/base/map.h"
#include "mcount/base/sys.h"
#include "mcount/store/arena.h"

#include <string.h>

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

static void write_process(struct gmonfmt_writer *writer, const struct arena_record *record,
                          enum gmonfmt_ending ending)
{
    struct gmonfmt_process process = *(struct gmonfmt_process *)record->body;
    const char *host = (const char *)record->body + sizeof process;
    struct gmonfmt_body body = gmonfmt_process_body(&process, host, host + strlen(host) + 1);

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
        const struct gmonfmt_sample *sample = record.body;

        threads += record.tag == GMONFMT_THREAD;
        if (record.tag == GMONFMT_PROCESS)
            write_process(&writer, &record, ending);
        else if (record.tag == GMONFMT_NODES)
            gmonfmt_write_node(&writer, record.body);
        else if (record.tag == GMONFMT_SAMPLES && sample->ns)
            gmonfmt_write_sample(&writer, sample);
        else if (record.tag == GMONFMT_IMAGE || record.tag == GMONFMT_SYMBOL ||
                 record.tag == GMONFMT_THREAD)
            gmonfmt_write_record(&writer,
                                 &(struct gmonfmt_body){record.tag, {{record.body, record.size}}});
    }
    write_arcs(&writer, threads);

    int error = gmonfmt_writer_seal(&writer);

    sys_cancel_signal_of(error);
    return error;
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
            thread->cpu_ns = thread->sampled_ns = thread->hits = 0;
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
