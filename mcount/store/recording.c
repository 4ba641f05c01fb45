/* Keeps the process record true, and decides what becomes of the arena at the end. */
#include "mcount/store/recording.h"

#include "mcount/base/sys.h"
#include "mcount/base/warn.h"
#include "mcount/settings.h"
#include "mcount/state.h"
#include "mcount/store/arena.h"
#include "mcount/store/contents.h"
#include "mcount/store/draft.h"
#include "mcount/store/file.h"
#include "mcount/store/identity.h"
#include "mcount/store/name.h"

/* Reading the process's clock takes time in proportion to its threads. */
#define CLOCK_READING_NS (50 * NS_PER_SECOND / 1000)

struct gmonfmt_process *recording_process(void)
{
    return state.recording.process;
}

static void read_clock(void)
{
    struct gmonfmt_process *process = state.recording.process;
    uint64_t now = sys_clock_ns(CLOCK_PROCESS_CPUTIME_ID);

    process->cpu_before_ns = smaller(process->cpu_before_ns, now);
    process->cpu_ns = now - process->cpu_before_ns;
    if (state.kept.paused)
        process->paused_ns += now - smaller(state.recording.read_cpu_ns, now);
    state.recording.read_cpu_ns = now;
    state.recording.read_at_ns = sys_clock_ns(CLOCK_MONOTONIC);
}

bool recording_open(uint32_t pid)
{
    struct gmonfmt_process process = {
        .run = state.kept.run ? state.kept.run : settings.run,
        .birth = identity_birth(pid),
        .started_ns = sys_clock_ns(CLOCK_REALTIME),
        .pid = pid,
        .parent_pid = (uint32_t)SYS(getppid),
        .rank = settings.rank,
        .ranks = settings.ranks,
        .flags = (settings.stacks ? GMONFMT_PROCESS_STACKS : 0) |
                 (state.kept.run ? GMONFMT_PROCESS_FORKED : 0),
        .requested_hz = settings.hz,
    };

    if (!process.run)
        process.run = hash_bytes(0, &process, sizeof process) | 1;
    state.kept.run = process.run;
    state.recording.process = arena_open(&process);
    if (!state.recording.process) {
        warn_failure("cannot start", ENOMEM, "this run is not profiled");
        return false;
    }
    return true;
}

void recording_publish(void)
{
    state.recording.process = arena_publish();
    state.kept.run = state.recording.process->run;
    read_clock();
}

void recording_add_time(uint64_t ns)
{
    if (sys_clock_ns(CLOCK_MONOTONIC) - state.recording.read_at_ns >= CLOCK_READING_NS)
        read_clock();
    else
        state.recording.process->cpu_ns += ns;
}

void recording_add_sampled(uint64_t ns)
{
    state.recording.sampled_ns += ns;
}

uint64_t recording_unsampled_ns(void)
{
    const struct gmonfmt_process *process = state.recording.process;

    read_clock();
    return process->cpu_ns -
           smaller(process->cpu_ns, process->paused_ns + state.recording.sampled_ns);
}

void recording_set_paused(bool paused)
{
    if (state.recording.process)
        read_clock();
    state.kept.paused = paused;
}

void recording_reset(void)
{
    struct gmonfmt_process *process = state.recording.process;

    read_clock();
    contents_discard();
    state.recording.sampled_ns = 0;
    process->cpu_before_ns += process->cpu_ns;
    process->cpu_ns = process->paused_ns = process->lost_calls = process->lost_samples = 0;
    process->ending = GMONFMT_ENDING_NONE;
    process->flags |= GMONFMT_PROCESS_RESET;
}

void recording_lose(enum loss loss)
{
    if (loss == LOST_CALL)
        state.recording.process->lost_calls++;
    else
        state.recording.process->lost_samples++;
    warn_failure("cannot record everything", ENOMEM, "the report will say how much is missing");
}

int recording_snapshot(const char *path)
{
    int fd = draft_create(path);

    if (fd < 0)
        return -fd;
    read_clock();

    int error = draft_close(fd, contents_seal(fd, GMONFMT_ENDING_SNAPSHOT));

    if (!error)
        error = draft_place_over_stale(path, NULL);
    draft_discard();
    return error;
}

static int write_final(int fd)
{
    return contents_seal(fd, GMONFMT_ENDING_NORMAL);
}

void recording_seal(void)
{
    struct gmonfmt_process *process = state.recording.process;

    read_clock();
    process->ending = GMONFMT_ENDING_NORMAL;

    int error = file_replace(process, write_final);

    /* Otherwise the live file holds everything, and is merely larger than it need be. */
    if (error && (process->flags & GMONFMT_PROCESS_SPILLED || !file_is_live())) {
        contents_count_spilled(process);
        warn_failure(name_path(), error, "the profile is missing or incomplete");
    }
}
