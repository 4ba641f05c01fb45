/* Starts other processes. A parent makes 1,000 calls before and 1,000 after; a child makes 300. */
#include <sched.h>
#include <signal.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#include "testsuite/programs/scenarios.h"

static LEAF(leaf);
static BURNER(parent_work);
static BURNER(child_work);

/* One call site for parent and child, so that the child inherits a table that would hit. */
static COUNTED void call_leaf(long times)
{
    REPEAT (times)
        leaf();
}

static COUNTED void raise_child(pid_t (*split)(void), double seconds, void (*leave)(int))
{
    call_leaf(1000);
    parent_work(seconds);
    pid_t child = split();
    if (child == 0) {
        call_leaf(300);
        child_work(seconds);
        leave(0);
    }
    await_success(child);
    call_leaf(1000);
    dprintf(STDOUT_FILENO, "%d\n", child);
}

SCENARIO(with_fork)
{
    raise_child(fork, 0.2, exit);
}

SCENARIO(with_fork_and_underscore_exit)
{
    raise_child(fork, 0.2, _exit);
}

#if __GLIBC_PREREQ(2, 34)
SCENARIO(with_underscore_fork)
{
    raise_child(_Fork, 0.2, exit);
}
#endif

static UNCOUNTED pid_t raw_clone(void)
{
    return (pid_t)syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0);
}

SCENARIO(with_raw_clone)
{
    raise_child(raw_clone, 0.2, _exit);
}

SCENARIO(with_gigabytes_mapped)
{
    size_t size = (size_t)8 << 30;
    char *memory = mmap(NULL, size, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    CHECK(memory != MAP_FAILED);
    for (size_t offset = 0; offset < size; offset += size / 64)
        memory[offset] = 1;
    raise_child(fork, 0.2, exit);
}

static COUNTED void *fork_repeatedly(void *unused)
{
    REPEAT (10)
        raise_child(fork, 0, _exit);
    return unused;
}

SCENARIO(from_threads)
{
    run_threads(4, fork_repeatedly, NULL);
}

static COUNTED void *child_thread(void *unused)
{
    call_leaf(300);
    return unused;
}

SCENARIO(generations)
{
    REPEAT (3) {
        run_threads(2, child_thread, NULL);
        pid_t child = fork();
        if (child != 0) {
            await_success(child);
            return;
        }
    }
    call_leaf(1);
}

/* Each way to run a command, which must see no sign of the profiler. */
SCENARIO(commands)
{
    char *command[] = {"/bin/sh", "-c", "i=0; while [ $i -lt 20000 ]; do i=$((i + 1)); done", NULL};
    call_leaf(1000);

    pid_t child = fork();
    if (child == 0) {
        execv(command[0], command);
        _exit(1);
    }
    await_success(child);

    child = vfork(); // NOLINT(clang-analyzer-security.insecureAPI.vfork): under test
    if (child == 0) {
        execv(command[0], command);
        _exit(1);
    }
    await_success(child);

    CHECK(posix_spawn(&child, command[0], NULL, NULL, command, environ) == 0);
    await_success(child);
    CHECK(system(command[2]) == 0);
    CHECK(pclose(popen(command[2], "r")) == 0);
    call_leaf(1000);
    parent_work(0.2);
}

static COUNTED void run_shell(int way, long calls)
{
    char *script = "[ \"$0 $1 $MARK\" = 'zero one set' ]", *marked[] = {"MARK=set", NULL};
    char *command[] = {"sh", "-c", script, "zero", "one", NULL};
    call_leaf(calls);
    if (way == 0)
        execve("/bin/sh", command, marked);
    else if (way == 1)
        execvpe("sh", command, marked);
    else if (way == 2)
        execle("/bin/sh", "sh", "-c", script, "zero", "one", NULL, marked);
    setenv("MARK", "set", 1);
    if (way == 3)
        execv("/bin/sh", command);
    else if (way == 4)
        execvp("sh", command);
    else if (way == 5)
        execl("/bin/sh", "sh", "-c", script, "zero", "one", NULL);
    else if (way == 6)
        execlp("sh", "sh", "-c", script, "zero", "one", NULL);
    _exit(1);
}

/* CALLS: seven children make so many calls, and each then uses another form of exec. */
SCENARIO(prepared_commands)
{
    for (int way = 0; way < 7; way++) {
        pid_t child = fork();
        if (child == 0)
            run_shell(way, atol(arguments[0]));
        await_success(child);
    }
}

SCENARIO(failed_exec)
{
    pid_t child = fork();
    if (child == 0) {
        call_leaf(5);
        CHECK(execl("/no such program", "name", NULL) < 0 && errno == ENOENT);
        call_leaf(300);
        exit(0);
    }
    await_success(child);
}

/* The child borrows its parent's memory, table and all. */
SCENARIO(calls_after_vfork)
{
    call_leaf(1000);
    pid_t child = vfork(); // NOLINT(clang-analyzer-security.insecureAPI.vfork): under test
    if (child == 0) {
        call_leaf(300); // NOLINT(clang-analyzer-unix.Vfork): shells and servers do this
        _exit(0);
    }
    await_success(child);
    call_leaf(1000);
    parent_work(0.2);
}

/* [FOLDER]: prints its pid, and moves to the folder. */
SCENARIO(alone)
{
    call_leaf(300);
    CHECK(!arguments[0] || chdir(arguments[0]) == 0);
    printf("%d\n", getpid());
}

SCENARIO(spawning)
{
    pid_t child;
    call_leaf(1000);
    CHECK(posix_spawn(&child, arguments[0], NULL, NULL, arguments, environ) == 0);
    await_success(child);
    call_leaf(1000);
}
