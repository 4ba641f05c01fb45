/* A table of the system calls that can block. */
#include "mcount/wait/kind.h"

#include "mcount/base/sys.h"

/* Newer than some systems' headers, and the same on every CPU. */
enum {
    CALL_IO_URING_ENTER = 426,
    CALL_CLONE3 = 435,
    CALL_OPENAT2 = 437,
    CALL_EPOLL_PWAIT2 = 441,
    CALL_FUTEX_WAITV = 449,
    CALL_FUTEX_WAIT = 455,
};

#define LOCK(name) [SYS_##name] = GMONFMT_WAIT_LOCK
#define SLEEP(name) [SYS_##name] = GMONFMT_WAIT_SLEEP
#define POLL(name) [SYS_##name] = GMONFMT_WAIT_POLL
#define DATA(name) [SYS_##name] = GMONFMT_WAIT_FILE
#define CHILD(name) [SYS_##name] = GMONFMT_WAIT_CHILD

/* clang-format off */
static const uint8_t kinds[] = {
    LOCK(futex), LOCK(flock), LOCK(fcntl), LOCK(semop), LOCK(semtimedop),
    [CALL_FUTEX_WAITV] = GMONFMT_WAIT_LOCK, [CALL_FUTEX_WAIT] = GMONFMT_WAIT_LOCK,

    SLEEP(nanosleep), SLEEP(clock_nanosleep), SLEEP(rt_sigsuspend), SLEEP(rt_sigtimedwait),

    POLL(ppoll), POLL(pselect6), POLL(epoll_pwait),
    [CALL_EPOLL_PWAIT2] = GMONFMT_WAIT_POLL, [CALL_IO_URING_ENTER] = GMONFMT_WAIT_POLL,

    CHILD(wait4), CHILD(waitid), CHILD(clone), [CALL_CLONE3] = GMONFMT_WAIT_CHILD,

    DATA(read), DATA(readv), DATA(pread64), DATA(preadv), DATA(preadv2), DATA(readahead),
    DATA(write), DATA(writev), DATA(pwrite64), DATA(pwritev), DATA(pwritev2),
    DATA(sendfile), DATA(splice), DATA(vmsplice), DATA(tee), DATA(copy_file_range),
    DATA(accept), DATA(accept4), DATA(connect), DATA(shutdown),
    DATA(recvfrom), DATA(recvmsg), DATA(recvmmsg), DATA(sendto), DATA(sendmsg), DATA(sendmmsg),
    DATA(msgrcv), DATA(msgsnd), DATA(mq_timedreceive), DATA(mq_timedsend),
    DATA(io_submit), DATA(io_getevents), DATA(ioctl),
    DATA(fsync), DATA(fdatasync), DATA(sync), DATA(syncfs), DATA(sync_file_range), DATA(msync),
    DATA(openat), DATA(close), DATA(getdents64), DATA(readlinkat), DATA(faccessat),
    DATA(fstat), DATA(newfstatat), DATA(statx), DATA(statfs), DATA(fstatfs), DATA(lseek),
    DATA(truncate), DATA(ftruncate), DATA(fallocate), DATA(fadvise64), DATA(utimensat),
    DATA(mkdirat), DATA(unlinkat), DATA(renameat), DATA(renameat2), DATA(linkat), DATA(symlinkat),
    DATA(fchmod), DATA(fchmodat), DATA(fchown), DATA(fchownat), DATA(chdir),
    [CALL_OPENAT2] = GMONFMT_WAIT_FILE,

#ifdef SYS_poll /* the older forms, which newer ports lack */
    SLEEP(pause), POLL(poll), POLL(select), POLL(epoll_wait), CHILD(vfork),
    DATA(open), DATA(creat), DATA(stat), DATA(lstat), DATA(access), DATA(readlink), DATA(getdents),
    DATA(mkdir), DATA(rmdir), DATA(unlink), DATA(rename), DATA(link), DATA(symlink),
    DATA(chmod), DATA(chown),
#endif
};
/* clang-format on */

/* Given no descriptors, select and poll are ways to sleep. */
static bool polls_nothing(const struct whereabouts *blocked)
{
#ifdef SYS_poll
    if (blocked->call == SYS_poll || blocked->call == SYS_select)
        return (uint32_t)blocked->arguments[blocked->call == SYS_poll] == 0;
#endif
    return (blocked->call == SYS_ppoll || blocked->call == SYS_pselect6) &&
           (uint32_t)blocked->arguments[blocked->call == SYS_ppoll] == 0;
}

enum gmonfmt_measure kind_of_wait(const struct whereabouts *blocked)
{
    if ((size_t)blocked->call >= COUNT_OF(kinds) || !kinds[blocked->call])
        return GMONFMT_WAIT_OTHER;
    return polls_nothing(blocked) ? GMONFMT_WAIT_SLEEP : (enum gmonfmt_measure)kinds[blocked->call];
}
