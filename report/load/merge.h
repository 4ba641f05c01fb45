/* Adds decoded files, one at a time, to one profile. */
#ifndef REPORT_LOAD_MERGE_H
#define REPORT_LOAD_MERGE_H

#include "gmonfmt/reader.h"
#include "report/base/error.h"
#include "report/profile/profile.h"

struct merger;

/* `detail` is of enum profile_detail. */
struct merger *merger_create(unsigned detail, struct diagnostics *diagnostics);

bool merge_file(struct merger *merger, const char *path, const struct gmonfmt_file *file,
                bool live);

/* `file` is what a classic_reader made, and `executable` the image that it is about. */
bool merge_classic(struct merger *merger, const struct profile *file,
                   const struct profile_image *executable);

/* Where the rows of --base's files start, in the profile's arrays. */
struct base_start {
    size_t process, thread, sample, call;
};

/* The files that follow are --base's. Their calls are kept as parts, and added to no arc. */
struct base_start merger_begin_base(struct merger *merger);

/* Frees the merger and hands over its profile. The profile's executable is NO_INDEX unless a file
 * said which one it is. */
struct profile *merger_finish(struct merger *merger);

#endif
