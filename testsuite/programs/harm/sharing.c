/* Programs that want the very signal that carries samples. */
#include <signal.h>
#include <stdatomic.h>
#include <sys/signalfd.h>
#include <sys/syscall.h>

#include "testsuite/programs/harm/job.h"

static atomic_long received;
static atomic_int finished;

static void receive(int number)
{
    (void)number;
    received++;
}

static void *stay_busy(void *unused)
{
    while (!finished)
        spin(1000);
    return unused;
}

static sigset_t only(int number)
{
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, number);
    return set;
}

/* Each is sent once the last has come, so none can merge with another of the program's. */
static void send_one_by_one(pthread_t target, int number, double seconds)
{
    clockid_t clock;
    CHECK(pthread_getcpuclockid(target, &clock) == 0);
    for (double end = seconds_on(clock) + seconds; seconds_on(clock) < end;) {
        long before = received;
        CHECK(pthread_kill(target, number) == 0);
        double sent = seconds_on(clock);
        while (received == before) {
            CHECK(seconds_on(clock) - sent < 0.5 || received != before);
            usleep(1);
        }
        CHECK(received == before + 1);
    }
}

/* The thread is running before the program takes the signal, and then each of our other choices. */
SCENARIO(signals_a_busy_thread)
{
    pthread_t target = start_thread(stay_busy, NULL);
    const int numbers[] = {SIGURG, SIGSTKFLT, 60};
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++) {
        CHECK(signal(numbers[i], receive) == SIG_DFL);
        send_one_by_one(target, numbers[i], 0.1);
    }
    finished = 1;
    join_thread(target);
    job();
}

static atomic_int stage;

/* A bare block stands for the scheduler, which may take the CPU just as a sample is raised. */
static void *keep_a_sample_pending(void *unused)
{
    sigset_t set = only(SIGURG), pending;
    CHECK(syscall(SYS_rt_sigprocmask, SIG_BLOCK, &set, NULL, 8) == 0);
    do
        spin(1000);
    while (sigpending(&pending) == 0 && !sigismember(&pending, SIGURG));
    for (stage = 1; stage != 2;)
        usleep(100);
    CHECK(syscall(SYS_rt_sigprocmask, SIG_UNBLOCK, &set, NULL, 8) == 0);
    return unused;
}

SCENARIO(signals_behind_a_sample)
{
    pthread_t target = start_thread(keep_a_sample_pending, NULL);
    while (stage != 1)
        usleep(100);
    signal(SIGURG, receive);
    CHECK(pthread_kill(target, SIGURG) == 0);
    stage = 2;
    join_thread(target);
    CHECK(received == 1);
    job();
}

static void read_one(int fd, int number)
{
    struct signalfd_siginfo info;
    CHECK(read(fd, &info, sizeof info) == sizeof info && info.ssi_signo == (unsigned)number);
    CHECK(read(fd, &info, sizeof info) < 0 && errno == EAGAIN);
}

/* all|one: what it blocks. */
SCENARIO(reads_a_signalfd)
{
    sigset_t set = only(SIGURG), seen;
    if (strcmp(arguments[0], "all") == 0)
        sigfillset(&set);
    CHECK(sigprocmask(SIG_BLOCK, &set, NULL) == 0);
    int fd = signalfd(-1, &set, SFD_NONBLOCK);
    kill(getpid(), SIGURG);
    read_one(fd, SIGURG);
    raise(SIGURG);
    job();
    read_one(fd, SIGURG);
    CHECK(sigprocmask(SIG_BLOCK, NULL, &seen) == 0 && sigismember(&seen, SIGURG));
    CHECK(sigismember(&seen, SIGSTKFLT) == sigismember(&set, SIGSTKFLT));
}

static pthread_barrier_t turn;

static COUNTED void *work_when_told(void *unused)
{
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, NULL);
    pthread_barrier_wait(&turn);
    pthread_barrier_wait(&turn);
    job();
    return unused;
}

/* The move comes while a thread that blocks every signal is asleep. */
SCENARIO(takes_it_beside_a_pool)
{
    pthread_barrier_init(&turn, NULL, 2);
    pthread_t worker = start_thread(work_when_told, NULL);
    pthread_barrier_wait(&turn);
    signal(SIGURG, receive);
    pthread_barrier_wait(&turn);
    join_thread(worker);
    CHECK(received == 0);

    /* Now that no thread needs it, the handler is the program's own. */
    void *action[4];
    CHECK(syscall(SYS_rt_sigaction, SIGURG, NULL, action, 8) == 0 && action[0] == receive);
}

/* As a host does that knows nothing of the wrappers. */
SCENARIO(blocks_it_unseen)
{
    uint64_t all = UINT64_MAX, none = 0;
    REPEAT (2) {
        if (repeated)
            syscall(SYS_rt_sigprocmask, SIG_SETMASK, &all, NULL, sizeof all);
        burn(0.1);
    }
    syscall(SYS_rt_sigprocmask, SIG_SETMASK, &none, NULL, sizeof none);
    job();
}

SCENARIO(replaces_the_handler_unseen)
{
    job();
    ssignal(SIGURG, SIG_IGN);
    burn(0.1);
}
