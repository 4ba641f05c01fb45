/* Files appear whole or not at all: each is written as a hidden draft beside its place, then
 * renamed. So no file is ever truncated and no symbolic link is followed.
 *
 * `draft` is the caller's room for its path, empty while there is none. Functions return 0 or an
 * errno, and need the lock only with `self`. */
#ifndef MCOUNT_STORE_DRAFT_H
#define MCOUNT_STORE_DRAFT_H

#include "gmonfmt/format.h"
#include "mcount/base/text.h"

#include <stdbool.h>
#include <sys/stat.h>

static inline bool same_file(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

/* Whether `path`, not followed if it is a link, is that file. */
bool path_is_file(const char *path, const struct stat *file);

/* Creates a draft in the folder of `path`. Returns its descriptor, or a negative errno. */
int draft_create(struct text *draft, const char *path);

/* Closes the draft and returns `error`, or else the failure of a write that a network file
 * system reports only now. */
int draft_close(int fd, int error);

/* Removes the draft unless it was placed. */
void draft_discard(struct text *draft);

/* Moves the draft to `path` if nothing is there; else EEXIST. */
int draft_place(struct text *draft, const char *path);

/* Moves the draft to `path`, over whatever is there. */
int draft_place_over(struct text *draft, const char *path);

/* Moves the draft to `path`, over a file that nobody needs. EBUSY: a live process is writing
 * there, or `self`, unless NULL, did before an exec (see identity_inherit). ELOOP: a symbolic
 * link. EISDIR or ENODEV: not a file. */
int draft_place_over_stale(struct text *draft, const char *path, struct gmonfmt_process *self);

#endif
