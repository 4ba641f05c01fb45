/* Seals the arena into a file in memory, and copies that to its place. */
#include "mcount/store/snapshot.h"

#include "mcount/base/sys.h"
#include "mcount/store/contents.h"
#include "mcount/store/draft.h"
#include "mcount/store/recording.h"

#include <sys/mman.h>

#define COPY_STEP ((size_t)1 << 30)

/* The limit on the size of files applies to this one too, so the second cannot raise SIGXFSZ. */
int snapshot_take(void)
{
    int copy = (int)SYS(memfd_create, "gmonx", MFD_CLOEXEC);

    if (copy < 0)
        return copy;
    recording_read_clocks();

    int error = contents_seal(copy, GMONFMT_ENDING_SNAPSHOT);

    if (error)
        SYS(close, copy);
    return error ? -error : copy;
}

static int copy_all(int from, int to)
{
    off_t offset = 0;
    long sent;

    do
        sent = SYS(sendfile, to, from, &offset, COPY_STEP);
    while (sent > 0 || sent == -EINTR);
    return (int)-sent;
}

/* Such as another thread's snapshot, whose placing makes the name seem busy for a moment. */
static bool is_sealed(const char *path)
{
    struct gmonfmt_header header = {0};
    int fd = sys_open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK);

    if (fd >= 0) {
        SYS(read, fd, &header, sizeof header);
        SYS(close, fd);
    }
    return header.state == GMONFMT_SEALED;
}

int snapshot_write(int copy, const char *path)
{
    struct text *draft = sys_allocate(sizeof *draft);
    int fd = draft ? draft_create(draft, path) : -ENOMEM;
    int error = fd < 0 ? -fd : draft_close(fd, copy_all(copy, fd));

    SYS(close, copy);
    if (!error)
        error = draft_place_over_stale(draft, path, NULL);
    if (error == EBUSY && is_sealed(path))
        error = draft_place_over(draft, path);
    if (draft) {
        draft_discard(draft);
        SYS(munmap, draft, sizeof *draft);
    }
    return error;
}
