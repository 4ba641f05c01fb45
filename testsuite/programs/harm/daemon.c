/* Programs that take away what the runtime might have relied on. */
#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>

#include "testsuite/programs/harm/job.h"
#include "testsuite/programs/limits/many_arcs.h"

enum {
    NOBODY = 65534,
    DESCRIPTORS = 64
};

static void close_descriptors(void)
{
    for (int descriptor = STDERR_FILENO + 1; descriptor < 4096; descriptor++)
        close(descriptor);
}

/* The numbers are then reused for a file of the program's, which must stay empty and open. */
SCENARIO(closes_descriptors)
{
    close_descriptors();
    for (int descriptor = STDERR_FILENO + 1; descriptor < DESCRIPTORS; descriptor++)
        CHECK(open("own", O_RDWR | O_CREAT, 0600) == descriptor);
    take_every_arc();
    job();
    struct stat status;
    for (int descriptor = STDERR_FILENO + 1; descriptor < DESCRIPTORS; descriptor++)
        CHECK(fstat(descriptor, &status) == 0 && status.st_size == 0);
}

SCENARIO(lists_descriptors)
{
    job();
    DIR *folder = opendir("/proc/self/fd");
    CHECK(folder);
    for (struct dirent *entry; (entry = readdir(folder));)
        puts(entry->d_name);
    closedir(folder);
}

SCENARIO(changes_folder)
{
    CHECK(chdir(arguments[0]) == 0);
    take_every_arc();
    job();
}

SCENARIO(clears_environment)
{
    CHECK(clearenv() == 0);
    job();
}

SCENARIO(drops_privileges)
{
    CHECK(setgid(NOBODY) == 0 && setuid(NOBODY) == 0);
    take_every_arc();
    job();
}

/* Standard output stays open, so that a reader can wait for the daemon's end. */
SCENARIO(daemonizes)
{
    CHECK(daemon(0, 1) == 0);
    close_descriptors();
    CHECK(!arguments[0] || setuid(NOBODY) == 0);
    job();
    printf("%d\n", getpid());
}

SCENARIO(removes_the_profile)
{
    CHECK(unlink("gmon.out") == 0);
    take_every_arc();
    job();
}

SCENARIO(plants_a_link)
{
    CHECK(unlink("gmon.out") == 0 && symlink(arguments[0], "gmon.out") == 0);
    take_every_arc();
    job();
}
