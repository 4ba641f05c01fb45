/* Starts one copy of the runtime, gives each forked child a fresh one, and seals the profile
 * after the program's last destructor. */
#include "mcount/process.h"

#include "mcount/arch/port.h"
#include "mcount/base/lock.h"
#include "mcount/base/warn.h"
#include "mcount/count/silence.h"
#include "mcount/exports.h"
#include "mcount/gate.h"
#include "mcount/image/permanent.h"
#include "mcount/image/segments.h"
#include "mcount/settings.h"
#include "mcount/state.h"
#include "mcount/store/contents.h"
#include "mcount/store/file.h"
#include "mcount/store/name.h"
#include "mcount/store/recording.h"
#include "mcount/thread.h"
#include "mcount/wrap/signals.h"
#include "mcount/wrap/threads.h"

#include <dlfcn.h>
#include <gnu/libc-version.h>
#include <stdlib.h>

/* A child that has used less time, and made no more calls, is taken to be on its way to exec. */
#define CHILD_GRACE_NS (10 * NS_PER_SECOND / 1000)
#define CHILD_GRACE_CALLS 50

struct detours detours;

static struct {
    const struct runtime_calls *calls;
    bool start_tried;
    bool active; /* this copy is the one at work */
    pid_t pid;

    /* Written with the lock held. */
    enum {
        UNOPENED,
        OPEN,
        SEALED,
        FAILED
    } stage;
    bool paused;

    bool exiting;
    int exit_calls_due;
} process = {.calls = &own_calls};

static void set_stage(int stage)
{
    __atomic_store_n(&process.stage, stage, __ATOMIC_RELEASE);
    gate_set(!process.paused && (stage == UNOPENED || stage == OPEN) ? GATE_COUNTING : GATE_SHUT);
}

bool process_record(void)
{
    if (__atomic_load_n(&process.stage, __ATOMIC_ACQUIRE) != UNOPENED)
        return process.stage == OPEN;
    lock_acquire();
    if (process.stage == UNOPENED) {
        bool opened = recording_open((uint32_t)process.pid);

        if (opened) {
            permanent_record_executable();
            recording_publish();
            permanent_record_others();
        }
        set_stage(opened ? OPEN : FAILED);
    }
    lock_release();
    return process.stage == OPEN;
}

bool process_is_ours(void)
{
    return SYS(getpid) == process.pid;
}

/* For a thread that did not come through our wrapper. */
static struct thread *adopt_thread(struct guard *guard)
{
    struct thread *thread = process_is_ours() ? thread_reserve() : NULL;

    if (thread) {
        thread_attach(thread, guard);
        thread_watch(thread);
    }
    return thread;
}

/* Another thread may have been changing anything at the moment of the fork, so the child keeps
 * only what is constant after start-up. */
static void begin_child(struct guard *guard)
{
    arena_abandon();
    state_begin_child();
    guest.thread = NULL;
    segments_renumber();
    sampler_forget();
    process.pid = (pid_t)SYS(getpid);
    set_stage(process.stage == SEALED ? SEALED : UNOPENED);
    adopt_thread(guard);
}

bool process_enter(struct guard *guard)
{
    if (!__atomic_load_n(&process.active, __ATOMIC_ACQUIRE) || !guard_enter(guard))
        return false;
    if (gate_state() == GATE_UNSET)
        begin_child(guard);
    return true;
}

void process_count_call(uintptr_t caller, uintptr_t callee)
{
    struct guard guard;

    if (!process_enter(&guard))
        return;
    if (gate_state() == GATE_DIVERTED) {
        lock_acquire();
        if (gate_state() == GATE_DIVERTED && !silence_call(callee))
            gate_set(GATE_SHUT);
        lock_release();
    } else if (gate_state() == GATE_COUNTING && process_record()) {
        struct thread *thread = guest.thread ? guest.thread : adopt_thread(&guard);

        lock_acquire();
        if (!thread || !arcs_count(&thread->counters, caller, callee))
            recording_lose(LOST_CALL);
        lock_release();
        signals_reclaim(&guard);
    }
    guard_leave(&guard);
}

/* During a pause, each tick has calls silence their sites, until one comes that cannot. */
static void seek_calls_to_silence(void)
{
    lock_acquire();
    if (process.paused)
        gate_set(GATE_DIVERTED);
    lock_release();
}

void process_take_sample(const siginfo_t *info, const ucontext_t *context)
{
    struct guard guard;

    if (!process_enter(&guard))
        return;
    if (guest.thread &&
        (process.stage != UNOPENED || sys_clock_ns(CLOCK_PROCESS_CPUTIME_ID) >= CHILD_GRACE_NS) &&
        process_record())
        sampler_take(&guest.thread->sampler, info, context);
    if (settings.rewrite)
        seek_calls_to_silence();
    guard_leave(&guard);
}

void process_set_paused(bool paused)
{
    lock_acquire();

    int error = paused ? 0 : silence_undo();

    process.paused = paused;
    recording_set_paused(paused);
    set_stage(process.stage);
    lock_release();
    if (error && process_record()) {
        lock_acquire();
        warn_failure("cannot restore rewritten code", error, "some calls are no longer counted");
        recording_lose(LOST_CALL);
        lock_release();
    }
}

void process_finish(void)
{
    if (!process_is_ours() || !process_record())
        return;
    lock_acquire();
    if (process.stage == OPEN) {
        set_stage(SEALED);
        if (guest.thread)
            sampler_settle(&guest.thread->sampler, false);
        recording_seal();
    }
    lock_release();
}

void process_prepare_exec(void)
{
    if (!process_is_ours())
        return;
    lock_acquire();
    if (process.stage == OPEN && recording_process()->flags & GMONFMT_PROCESS_FORKED &&
        sys_clock_ns(CLOCK_PROCESS_CPUTIME_ID) < CHILD_GRACE_NS &&
        contents_calls() <= CHILD_GRACE_CALLS)
        file_remove();
    lock_release();
}

bool process_restart(void)
{
    lock_acquire();

    bool ended = process.stage == SEALED;

    if (ended && recording_process())
        recording_reset();
    if (ended)
        set_stage(recording_process() ? OPEN : UNOPENED);
    lock_release();
    return ended;
}

static bool in_shared_libc(uintptr_t address)
{
    const struct mapping *image = permanent_find(address);

    return image && range_holds(image->range, (uintptr_t)gnu_get_libc_version()) &&
           elf_segment(permanent_executable(), PT_INTERP);
}

/* In a static program our constructor runs after gcrt1.o's atexit, so note_exit comes first. */
bool process_called_by_exit(uintptr_t return_address)
{
    return process.exiting || in_shared_libc(return_address);
}

static void note_exit(int status, void *unused)
{
    (void)status;
    (void)unused;
    process.exiting = true;
}

/* Registered twice: at start-up, and by our destructor, from where it runs after every other
 * destructor. Which comes last depends on how we were loaded. */
static void at_exit(int status, void *unused)
{
    struct guard guard;

    (void)status;
    (void)unused;
    if (--process.exit_calls_due == 0 && process_enter(&guard)) {
        process_finish();
        guard_leave(&guard);
    }
}

static void after_fork(void)
{
    struct guard guard;

    if (!process_is_ours())
        gate_set(GATE_UNSET); /* for kernels and emulators that do not wipe it */
    if (process_enter(&guard))
        guard_leave(&guard);
}

/* The archive may have been linked into a plugin, which must now never be unloaded. To name
 * dlopen would make every static link warn. */
static void pin_own_image(void)
{
    Dl_info own;

    if (permanent_find((uintptr_t)runtime_code_start) || !dladdr(runtime_code_start, &own))
        return;

    void *(*open_library)(const char *, int) = dlsym(RTLD_DEFAULT, "dlopen");

    if (open_library)
        open_library(own.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
}

static void activate(struct guard *guard)
{
    warn_start();
    settings_read();
    if (!permanent_survey()) {
        warn_failure("cannot start", ENOMEM, "this run is not profiled");
        return;
    }

    /* If glibc's runtime is profiling the executable, it will write gmon.out over ours. */
    name_start(in_shared_libc(kernel_handler(SIGPROF)));
    process.pid = (pid_t)SYS(getpid);
    process.exit_calls_due = 2;
    on_exit(at_exit, NULL);
    pthread_atfork(NULL, NULL, after_fork);
    cpu_start(permanent_executable());
    threads_start();
    signals_start();
    gate_start();
    gate_set(GATE_SHUT);
    __atomic_store_n(&process.active, true, __ATOMIC_RELEASE);
    detours = (struct detours){cpu_mcount_slowly, cpu_fentry_slowly};
    process_record();
    adopt_thread(guard);
}

const struct runtime_calls *process_calls(void)
{
    return process.calls;
}

const struct runtime_calls *process_start(void)
{
    struct guard guard;

    if (process.start_tried || __atomic_exchange_n(&process.start_tried, true, __ATOMIC_ACQ_REL) ||
        !guard_enter(&guard))
        return process.calls;

    const struct runtime_calls *peer = peer_find();

    if (peer) {
        process.calls = peer;
        detours = peer->hooks;
    } else {
        activate(&guard);
    }
    guard_leave(&guard);
    return process.calls;
}

static __attribute__((constructor(101))) void construct(void)
{
    process_start();
    if (process.active) {
        on_exit(note_exit, NULL);
        pin_own_image();
    }
}

static __attribute__((destructor)) void destruct(void)
{
    if (process.active && on_exit(at_exit, NULL) != 0)
        at_exit(0, NULL);
}

/* Every image calls this before its constructors, unless gcrt1.o's definition wins. It is how we
 * hear of plugins in a host where our dlclose is not in effect. */
static void image_starts(void)
{
    process_start()->announce(IMAGES_CHANGED);
}
EXPORT(__gmon_start__, image_starts);
