/* Reads the variables in which launchers describe a job. Where they do not name it, the job is
 * known by the process that launched it. */
#include "gmonfmt/launcher.h"

#include "gmonfmt/crc32.h"

#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <unistd.h>

#define MOST_WRAPPERS 16
#define PROC_FILE_BYTES ((size_t)2 << 20) /* the usual limit on arguments and environment */

/* As proc(5) numbers the fields. */
#define STAT_NAME 2
#define STAT_PARENT 4
#define STAT_START_TIME 22

/* An MPI launcher comes before Slurm, inside whose allocation it may run. */
static const struct launcher {
    const char *rank, *ranks;
} launchers[] = {
    {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"},
    {"MV2_COMM_WORLD_RANK", "MV2_COMM_WORLD_SIZE"},
    {"PMI_RANK", "PMI_SIZE"},
    {"PMI_ID", "PMI_SIZE"},
    {"PALS_RANKID", NULL},
    {"PMIX_RANK", NULL},
};

/* Each has one value throughout an MPI job. Open MPI's job number is 16 bits of a hash of
 * mpirun's host and pid, whereas the key of its transports is random. */
static const char *const job_names[] = {
    "PMIX_NAMESPACE",
    "OMPI_MCA_ess_base_jobid",
    "OMPI_MCA_orte_precondition_transports",
    "PMI_JOBID",
    "PMI_KVSNAME",
    "I_MPI_HYDRA_UUID",
    "MPIRUN_ID",
    "PALS_APID",
};

/* Stops at a number too large for another digit. */
static uint64_t read_digits(const char **cursor)
{
    uint64_t number = 0;

    for (; **cursor >= '0' && **cursor <= '9' && number < UINT64_MAX / 10; ++*cursor)
        number = 10 * number + (uint64_t)(**cursor - '0');
    return number;
}

/* -1 unless the variable holds a number that can be a rank. */
static int32_t number_in(const char *variable)
{
    const char *value = variable ? secure_getenv(variable) : NULL, *end = value;
    uint64_t number = value ? read_digits(&end) : 0;

    return end != value && !*end && number <= INT32_MAX ? (int32_t)number : -1;
}

static uint32_t size_in(const char *variable)
{
    int32_t size = number_in(variable);

    return size < 0 ? 0 : (uint32_t)size;
}

/* Never 0. Every bit varies, since file names hold only the leading digits. */
static uint64_t hash_text(uint64_t hash, const char *text)
{
    hash ^= hash >> 32 ^ gmonfmt_crc32(0, text, strlen(text));
    return hash * UINT64_C(0x9e3779b97f4a7c15) | 1;
}

static uint64_t hash_variable(uint64_t hash, const char *variable)
{
    const char *value = secure_getenv(variable);

    return value ? hash_text(hash, value) : hash;
}

/* A batch script, and the shell that salloc starts, pose as task 0 of the whole allocation. The
 * first is in no step, and the second in one whose number is just below 2^32. */
static struct job_place slurm_task(void)
{
    int32_t rank = number_in("SLURM_PROCID");
    uint32_t tasks = size_in("SLURM_STEP_NUM_TASKS");
    bool in_step = secure_getenv("SLURM_STEP_ID") ? number_in("SLURM_STEP_ID") >= 0 : tasks > 0;

    if (rank < 0 || (rank == 0 && !in_step))
        return (struct job_place){.rank = -1};
    return (struct job_place){rank, tasks ? tasks : size_in("SLURM_NTASKS"),
                              hash_variable(hash_variable(0, "SLURM_JOB_ID"), "SLURM_STEP_ID")};
}

/* The kernel is called directly, since a program may have its own open and read. Gives the end. */
static const char *read_proc_file(char *buffer, uint32_t pid, const char *file)
{
    char path[sizeof "/proc/4294967295/environ"], *start = path + strlen("/proc/4294967295");

    memcpy(start, file, strlen(file) + 1);
    do
        *--start = (char)('0' + pid % 10);
    while (pid /= 10);
    start -= strlen("/proc/");
    memcpy(start, "/proc/", sizeof "/proc/" - 1);

    long fd = syscall(SYS_openat, AT_FDCWD, start, O_RDONLY | O_CLOEXEC), length = 0;

    if (fd >= 0) {
        length = syscall(SYS_read, fd, buffer, PROC_FILE_BYTES - 1);
        syscall(SYS_close, fd);
    }
    buffer += length < 0 ? 0 : length;
    *buffer = '\0';
    return buffer;
}

/* What follows `key` and `mark` at the start of a word, in a file of words that end in NULs. */
static const char *look_up(char *buffer, uint32_t pid, const char *file, const char *key, char mark)
{
    const char *end = read_proc_file(buffer, pid, file);
    size_t length = strlen(key);

    for (const char *word = buffer; word + length < end; word += strlen(word) + 1)
        if (strncmp(word, key, length) == 0 && word[length] == mark)
            return word + length + 1;
    return NULL;
}

/* A numeric field of /proc/PID/stat, or 0. */
static uint64_t stat_number(char *buffer, uint32_t pid, unsigned field)
{
    read_proc_file(buffer, pid, "/stat");

    const char *at = strrchr(buffer, ')');

    for (unsigned i = STAT_NAME; at && i < field; i++)
        at = strchr(at + 1, ' ');
    if (!at)
        return 0;
    at++;
    return read_digits(&at);
}

/* The nearest ancestor that has no rank itself, as scripts around the program have. 0 if none. */
static uint32_t find_launcher(char *buffer, const char *rank_variable)
{
    uint32_t pid = (uint32_t)getppid();

    for (unsigned i = 0; i < MOST_WRAPPERS && pid; i++) {
        if (!look_up(buffer, pid, "/environ", rank_variable, '='))
            return pid;
        pid = (uint32_t)stat_number(buffer, pid, STAT_PARENT);
    }
    return 0;
}

/* MPICH starts a proxy on each host, and tells them all the address at which mpiexec listens. A
 * port may be used again, so a job on one host is better known by its one proxy. Under a launcher
 * that leaves no such trace, each host's ranks are a run of their own. */
static uint64_t run_of_launcher(const struct launcher *launcher, struct job_place place,
                                struct job_place task)
{
    char *buffer = (char *)syscall(SYS_mmap, NULL, PROC_FILE_BYTES, PROT_READ | PROT_WRITE,
                                   MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0L);
    struct utsname host;

    if (buffer == MAP_FAILED)
        return 0;

    uint32_t pid = find_launcher(buffer, launcher->rank);
    const char *address = look_up(buffer, pid, "/cmdline", "--control-port", '\0');
    uint64_t run = 0;

    if (address && (!place.ranks || place.ranks != size_in("MPI_LOCALNRANKS"))) {
        run = hash_text(0, address);
    } else if (!address && task.rank == place.rank && task.run) {
        run = task.run;
    } else if (pid && uname(&host) == 0) {
        run = hash_text(stat_number(buffer, pid, STAT_START_TIME) << 32 | pid, host.nodename);
    }
    syscall(SYS_munmap, buffer, PROC_FILE_BYTES);
    return run;
}

/* Slurm's step is no part of an MPI job's name: a launcher may start the ranks on other hosts in
 * a step, and those on its own outside any. */
static struct job_place mpi_rank(const struct launcher *launcher, struct job_place task)
{
    struct job_place place = {number_in(launcher->rank), size_in(launcher->ranks), 0};

    if (!launcher->ranks && task.rank == place.rank)
        place.ranks = task.ranks;
    for (size_t i = 0; i < sizeof job_names / sizeof *job_names; i++)
        place.run = hash_variable(place.run, job_names[i]);
    if (!place.run)
        place.run = run_of_launcher(launcher, place, task);
    if (place.run)
        place.run = hash_variable(place.run, "SLURM_JOB_ID");
    return place;
}

struct job_place launcher_read(void)
{
    struct job_place place = slurm_task();
    int error = errno;

    for (size_t i = 0; i < sizeof launchers / sizeof *launchers; i++) {
        if (number_in(launchers[i].rank) >= 0) {
            place = mpi_rank(&launchers[i], place);
            break;
        }
    }
    errno = error;
    return place;
}
