/* Programs that a hidden thread could upset. Most end with a wait in `afterwards`, measured. */
#include <dirent.h>
#include <fcntl.h>
#include <gmonx.h>
#include <grp.h>
#include <sched.h>
#include <signal.h>
#include <stdbool.h>
#include <sys/file.h>
#include <sys/gmon.h>
#include <sys/syscall.h>

#include "testsuite/programs/plugins/plugin.h"
#include "testsuite/programs/waits/truth.h"

#define NOBODY 65534

void moncontrol(int mode);

static COUNTED void afterwards(void)
{
    nap(0.3);
}

static COUNTED void beforehand(void)
{
    nap(0.1);
}

/* How many threads have this line in their status. */
static int threads_with(const char *line)
{
    DIR *folder = opendir("/proc/self/task");
    int count = 0;
    CHECK(folder);
    for (struct dirent *entry; (entry = readdir(folder));) {
        char path[300], status[4096] = "";
        sprintf(path, "/proc/self/task/%s/status", entry->d_name);
        int fd = *entry->d_name == '.' ? -1 : open(path, O_RDONLY);
        count += read(fd, status, sizeof status - 1) > 0 && strstr(status, line);
        close(fd);
    }
    closedir(folder);
    return count;
}

static bool all_are_nobody(void)
{
    return threads_with("Uid:\t65534\t65534\t65534") == 2 &&
           threads_with("Gid:\t65534\t65534\t65534") == 2 && threads_with("Groups:\t7 \n") == 2 &&
           threads_with("CapPrm:\t0000000000000000") == 2;
}

/* [slowly]: the watcher is given time to notice. */
SCENARIO(drops_privileges)
{
    CHECK(seteuid(NOBODY) == 0 && seteuid(0) == 0);
    CHECK(setgroups(1, &(gid_t){7}) == 0 && setgid(NOBODY) == 0 && setuid(NOBODY) == 0);
    for (int i = 0; arguments[0] && i < 100 && !all_are_nobody(); i++)
        nap(0.05);
    CHECK(all_are_nobody());
    MEASURE(afterwards);
}

SCENARIO(enters_namespaces)
{
    CHECK(unshare(CLONE_NEWUSER | CLONE_NEWNS) == 0);
    int own = open("/proc/self/ns/mnt", O_RDONLY);
    CHECK(setns(own, CLONE_NEWNS) == 0);
    CHECK(unshare(-1) == -1 && errno == EINVAL);
    MEASURE(afterwards);
}

/* What the child closes is closed at once, though its watcher began with a copy. */
SCENARIO(forks)
{
    int ends[2], lock = open("lock", O_CREAT | O_RDWR, 0600);
    CHECK(pipe2(ends, O_NONBLOCK) == 0 && flock(lock, LOCK_EX) == 0);
    beforehand();
    pid_t child = fork();
    close(ends[1]);
    close(lock);
    if (child == 0) {
        char byte;
        MEASURE(afterwards);
        CHECK(read(ends[0], &byte, 1) == 0);
        CHECK(flock(open("lock", O_RDWR), LOCK_EX | LOCK_NB) == 0);
        exit(0);
    }
    await_success(child);
}

SCENARIO(execs)
{
    MEASURE(afterwards);
    fflush(stdout);
    execlp("grep", "grep", "-q", "^Threads:.1$", "/proc/self/status", NULL);
    CHECK(!"exec");
}

static void *outlive(void *unused)
{
    MEASURE(afterwards);
    return unused;
}

/* Its output is still in stdio's buffer. */
SCENARIO(main_thread_exits)
{
    start_thread(outlive, NULL);
    pthread_exit(NULL);
}

SCENARIO(exits_bare)
{
    syscall(SYS_exit, 7);
}

/* A signal that the only thread blocks stays pending. */
SCENARIO(blocks_signals)
{
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, SIGTERM);
    CHECK(sigprocmask(SIG_BLOCK, &set, NULL) == 0 && kill(getpid(), SIGTERM) == 0);
    MEASURE(afterwards);
    CHECK(sigwaitinfo(&set, NULL) == SIGTERM);
}

SCENARIO(resets_and_pauses)
{
    beforehand();
    gmonx_reset();
    moncontrol(0);
    beforehand();
    moncontrol(1);
    MEASURE(afterwards);
    CHECK(gmonx_snapshot("snapshot") == 0);
}

static COUNTED void in_destructor(void)
{
    nap(0.0002);
}

static void *reload(void *path)
{
    for (double end = wall_seconds() + 0.6; wall_seconds() < end;) {
        void *plugin = open_plugin(path, RTLD_NOW);
        FIND(plugin, plugin_on_unload)(in_destructor);
        CHECK(dlclose(plugin) == 0);
    }
    return NULL;
}

/* PLUGIN PLUGIN: threads wait inside plugins that are about to be unmapped. */
SCENARIO(unloads)
{
    pthread_t other = start_thread(reload, arguments[1]);
    reload(arguments[0]);
    join_thread(other);
}

static COUNTED void hangs_in_destructor(void)
{
    nap(0.6);
}

static COUNTED void closes(void *plugin)
{
    CHECK(dlclose(plugin) == 0);
}

/* PLUGIN */
SCENARIO(unloads_slowly)
{
    void *plugin = open_plugin(arguments[0], RTLD_NOW);
    FIND(plugin, plugin_on_unload)(hangs_in_destructor);
    closes(plugin);
}

SCENARIO(sleeps)
{
    MEASURE(afterwards);
}

SCENARIO(is_stopped)
{
    pid_t parent = getpid(), child = fork();
    if (child == 0) {
        nap(0.1);
        kill(parent, SIGSTOP);
        nap(0.05);
        _exit(kill(parent, SIGCONT));
    }
    MEASURE(afterwards);
    await_success(child);
}

#ifdef OWN_MEMCPY
COUNTED void *memcpy(void *to, const void *from, size_t size)
{
    for (size_t i = 0; i < size; i++)
        ((volatile char *)to)[i] = ((const char *)from)[i];
    return to;
}
#endif
