/* Atomic placement of files, safe against other processes that want the same name. */
#include "mcount/store/draft.h"

#include "mcount/base/sys.h"
#include "mcount/base/text.h"
#include "mcount/store/identity.h"

#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

bool path_is_file(const char *path, const struct stat *file)
{
    struct stat found = {0};

    return SYS(newfstatat, AT_FDCWD, path, &found, AT_SYMLINK_NOFOLLOW) == 0 &&
           same_file(&found, file);
}

int draft_create(struct text *draft, const char *path)
{
    const char *slash = strrchr(path, '/');

    text_set(draft, "");
    text_add_bytes(draft, path, slash ? (size_t)(slash + 1 - path) : 0);
    text_add(draft, ".gmonx-");
    text_add_number(draft, (uint64_t)SYS(getpid));
    text_add(draft, "-");
    text_add_number(draft, sys_clock_ns(CLOCK_MONOTONIC));

    int fd = sys_open(draft->bytes, O_RDWR | O_CREAT | O_EXCL);

    if (fd < 0)
        draft->length = 0;
    return fd;
}

int draft_close(int fd, int error)
{
    int late_error = (int)-SYS(close, fd);

    return error ? error : late_error;
}

void draft_discard(struct text *draft)
{
    if (draft->length)
        SYS(unlinkat, AT_FDCWD, draft->bytes, 0);
    draft->length = 0;
}

static int placed(struct text *draft, long result)
{
    if (result == 0)
        draft->length = 0;
    return (int)-result;
}

static long rename_with(struct text *draft, const char *path, unsigned flags)
{
    return SYS(renameat2, AT_FDCWD, draft->bytes, AT_FDCWD, path, flags);
}

int draft_place(struct text *draft, const char *path)
{
    int error = placed(draft, rename_with(draft, path, RENAME_NOREPLACE));

    /* Network file systems lack that flag. */
    return error == EINVAL ? (int)-SYS(linkat, AT_FDCWD, draft->bytes, AT_FDCWD, path, 0) : error;
}

int draft_place_over(struct text *draft, const char *path)
{
    /* ext4 answers a rename over a file by starting to write the new one out, which takes
     * longer than all the rest of a short run. An exchange does not trigger that. */
    if (rename_with(draft, path, RENAME_EXCHANGE) == 0)
        return 0;
    return placed(draft, rename_with(draft, path, 0));
}

int draft_place_over_stale(struct text *draft, const char *path, struct gmonfmt_process *self)
{
    struct stat found = {0};
    int error = draft_place(draft, path);

    if (error != EEXIST)
        return error;
    if (SYS(newfstatat, AT_FDCWD, path, &found, AT_SYMLINK_NOFOLLOW) != 0)
        return EBUSY;
    if (!S_ISREG(found.st_mode))
        return S_ISLNK(found.st_mode) ? ELOOP : S_ISDIR(found.st_mode) ? EISDIR : ENODEV;

    /* NFS grants an exclusive lock only to a writer. */
    int access = SYS(faccessat, AT_FDCWD, path, W_OK) == 0 ? O_RDWR : O_RDONLY;
    int fd = sys_open(path, access | O_NOFOLLOW | O_NONBLOCK);

    if (fd < 0)
        return EBUSY;

    /* Holding the old file's lock keeps out a rival, which then finds the name changed. */
    bool ours = self && identity_inherit(fd, self);
    bool stale = !ours && SYS(flock, fd, LOCK_EX | LOCK_NB) != -EWOULDBLOCK &&
                 SYS(fstat, fd, &found) == 0 && path_is_file(path, &found);

    error = stale && draft_place_over(draft, path) == 0 ? 0 : EBUSY;
    SYS(close, fd);
    return error;
}
