/* Adds decoded files, one at a time, to one profile. */
#ifndef REPORT_LOAD_MERGE_H
#define REPORT_LOAD_MERGE_H

#include "gmonfmt/reader.h"
#include "report/base/error.h"
#include "report/profile/profile.h"

struct merger;

struct merger *merger_create(bool keep_samples, struct diagnostics *diagnostics);

bool merge_file(struct merger *merger, const char *path, const struct gmonfmt_file *file,
                bool live);

/* `file` is what a classic_reader made, and `executable` the image that it is about. */
bool merge_classic(struct merger *merger, const struct profile *file,
                   const struct profile_image *executable);

/* Frees the merger and hands over its profile. The profile's executable is NO_INDEX unless a file
 * said which one it is. */
struct profile *merger_finish(struct merger *merger);

#endif
