/* The command gets this process's signal mask, dispositions and descriptors as they were, and an
 * environment to which things have only been added. */
#include "report/record/launch.h"

#include "report/base/array.h"
#include "report/record/libdir.h"
#include "report/record/program.h"
#include "report/record/static_tls.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <libgen.h>
#include <unistd.h>

#define RUNTIME "libgmonx.so.1"
#define AUDIT_HOOK "libgmonx-audit.so"

struct libraries {
    char *folder; /* as the dynamic loader can read it */
    int fd;       /* that `folder` leads through, or -1 */
};

struct signal_state {
    sigset_t awaited, old_mask;
    struct sigaction old_child_action;
};

static bool check_library(const char *folder, const char *name, struct diagnostics *diagnostics)
{
    char *path = concat(folder, "/", name, NULL);
    bool readable = access(path, R_OK) == 0 ||
                    fail(diagnostics, "%s: %s; gprofx record needs libgmonx installed beside it",
                         path, strerror(errno));

    free(path);
    return readable;
}

static bool find_libraries(struct libraries *libraries, struct diagnostics *diagnostics)
{
    char *self = lrealpath("/proc/self/exe");

    libraries->folder = concat(dirname(dirname(self)), "/", runtime_folder, NULL);
    libraries->fd = -1;
    free(self);
    if (!check_library(libraries->folder, RUNTIME, diagnostics) ||
        !check_library(libraries->folder, AUDIT_HOOK, diagnostics))
        return false;
    if (!strpbrk(libraries->folder, " :$"))
        return true;

    /* LD_PRELOAD has no quoting, but a descriptor gives the folder a plain name while we wait. */
    libraries->fd = open(libraries->folder, O_PATH | O_CLOEXEC);
    if (libraries->fd < 0)
        return fail(diagnostics, "%s: %s", libraries->folder, strerror(errno));
    char *process = lrealpath("/proc/self");
    free(libraries->folder);
    libraries->folder = xasprintf("%s/fd/%d", process, libraries->fd);
    free(process);
    return true;
}

static void set_joined(const char *variable, const char *first, const char *second)
{
    char *value =
        concat(first ?: "", first && *first && second && *second ? ":" : "", second ?: "", NULL);

    setenv(variable, value, true);
    free(value);
}

static void add_library(const char *variable, const char *folder, const char *name)
{
    char *path = concat(folder, "/", name, NULL);
    const char *list = getenv(variable);

    if (!list || !strstr(list, path))
        set_joined(variable, list, path);
    free(path);
}

/* The user's libraries stay first, and the user's settings, where the last one counts, last. */
static void set_environment(char **command, const char *library_folder, const char *pattern,
                            const char *run)
{
    char *tunable =
        xasprintf("glibc.rtld.optional_static_tls=%" PRIu64, static_tls_reserve(command));

    add_library("LD_PRELOAD", library_folder, RUNTIME);
    add_library("LD_AUDIT", library_folder, AUDIT_HOOK);
    set_joined("GLIBC_TUNABLES", tunable, getenv("GLIBC_TUNABLES"));
    free(tunable);
    /* Otherwise a program built with AddressSanitizer refuses to start after any preload. */
    set_joined("ASAN_OPTIONS", "verify_asan_link_order=0", getenv("ASAN_OPTIONS"));
    setenv("GMONX_OUT", pattern, true);
    setenv("GMONX_RUN", run, true);
}

/* Job control stops and continues the whole process group, this process with it. */
static void hold_signals(struct signal_state *state)
{
    static const int own[] = {SIGTSTP, SIGTTIN, SIGTTOU};

    sigfillset(&state->awaited);
    for (size_t i = 0; i < ARRAY_SIZE(own); i++)
        sigdelset(&state->awaited, own[i]);
    sigprocmask(SIG_BLOCK, &state->awaited, &state->old_mask);
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &state->old_child_action);
}

static void release_signals(const struct signal_state *state)
{
    sigaction(SIGCHLD, &state->old_child_action, NULL);
    sigprocmask(SIG_SETMASK, &state->old_mask, NULL);
}

/* A terminal sends its signals to the command itself, except that a hangup may reach only us. */
static bool is_for_command(const siginfo_t *signal, pid_t child)
{
    if (signal->si_signo == SIGCHLD)
        return false;
    if (signal->si_code == SI_KERNEL)
        return signal->si_signo != SIGINT && signal->si_signo != SIGQUIT &&
               signal->si_signo != SIGWINCH;
    return signal->si_pid != child;
}

static int relay_until_exit(pid_t child, const struct signal_state *state)
{
    int status = STATUS_OWN_FAILURE;
    siginfo_t signal;

    while (waitpid(child, &status, WNOHANG) == 0)
        if (sigwaitinfo(&state->awaited, &signal) > 0 && is_for_command(&signal, child))
            kill(child, signal.si_signo);
    /* What was meant for the command, as it ended, must not end us before the names are added. */
    while (sigtimedwait(&state->awaited, NULL, &(struct timespec){0}) > 0)
        continue;
    return status;
}

/* `failure` is a pipe that closes at a successful exec, and otherwise carries errno. */
static _Noreturn void become(char **command, int failure)
{
    execvp(command[0], command);
    int error = errno;

    _exit(write(failure, &error, sizeof error) < 0);
}

static int run_child(char **command, int *error)
{
    struct signal_state signals;
    int status = STATUS_OWN_FAILURE, failure[2];

    if (pipe2(failure, O_CLOEXEC | O_NONBLOCK) != 0) {
        *error = errno;
        return status;
    }
    hold_signals(&signals);

    pid_t child = fork();
    if (child == 0) {
        release_signals(&signals);
        become(command, failure[1]);
    }
    if (child < 0) {
        *error = errno;
    } else {
        status = relay_until_exit(child, &signals);
        if (read(failure[0], error, sizeof *error) > 0)
            status = *error == ENOENT ? STATUS_NOT_FOUND : STATUS_CANNOT_RUN;
    }
    release_signals(&signals);
    close(failure[0]);
    close(failure[1]);
    return status;
}

/* The kernel gives ENOENT for a missing interpreter too, a script's or a binary's. */
static void fail_to_run(const char *word, int error, struct diagnostics *diagnostics)
{
    char *path = error == ENOENT ? program_find(word) : NULL;

    fail(diagnostics, "%s: cannot run: %s", word,
         path ? "it is there, but the interpreter that it names is not" : strerror(error));
    free(path);
}

int launch(char **command, const char *pattern, const char *run, struct diagnostics *diagnostics)
{
    struct libraries libraries;
    int status = STATUS_OWN_FAILURE, error = 0;

    if (find_libraries(&libraries, diagnostics)) {
        set_environment(command, libraries.folder, pattern, run);
        status = run_child(command, &error);
    }
    if (error)
        fail_to_run(command[0], error, diagnostics);
    if (libraries.fd >= 0)
        close(libraries.fd);
    free(libraries.folder);
    return status;
}
