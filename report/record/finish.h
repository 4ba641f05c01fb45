/* Adds the names to a run's profiles, while the binaries are still the ones that ran. */
#ifndef REPORT_RECORD_FINISH_H
#define REPORT_RECORD_FINISH_H

#include "report/base/error.h"

struct finisher;

/* `diagnostics` gets the warnings about images and names, which a report would give too. */
struct finisher *finisher_create(struct diagnostics *diagnostics);
void finisher_free(struct finisher *finisher);

/* Replaces a profile by a sealed one with names. Returns false if its process is still running.
 * Trouble is a warning in `diagnostics`, and leaves the profile as it was. */
bool finish_profile(struct finisher *finisher, const char *path, struct diagnostics *diagnostics);

#endif
