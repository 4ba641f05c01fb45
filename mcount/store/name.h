/* Which name this process's profile gets. Call with the lock held. */
#ifndef MCOUNT_STORE_NAME_H
#define MCOUNT_STORE_NAME_H

#include "gmonfmt/format.h"
#include "mcount/base/text.h"

#include <stdbool.h>
#include <sys/stat.h>

struct naming {
    struct stat folder;
    char folder_path[PATH_MAX]; /* empty if unknown */
    bool leave_gmon_out;
    uint64_t choice; /* a hash of the name last chosen */
    bool has_pid;    /* such a name never replaces a file */
    struct text name;
};

/* Notes the folder in which the process started. With `leave_gmon_out`, that name is taken to
 * be in use. */
void name_start(bool leave_gmon_out);

/* Works out the name to ask for from the environment as it is now, and returns whether it
 * differs from the last one worked out. */
bool name_choose(const struct gmonfmt_process *self);

/* Moves the draft to the name chosen or, where that is in use, to one with a suffix.
 * Returns 0 or an errno. With `self`, see identity_inherit. */
int name_claim(struct text *draft, uint32_t pid, struct gmonfmt_process *self);

/* A path, good until the next call, to the name last chosen or claimed. */
const char *name_path(void);

/* The same from the root, for messages. */
const char *name_whole_path(void);

/* Creates the folders on that path. */
void name_make_folder(void);

#endif
