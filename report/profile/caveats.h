/* What a reader must know before trusting a profile: how its processes ended, what they could not
 * record, and how far their clock can be believed.
 *
 * `chosen` says, by process, which of them the report is about; NULL means all. */
#ifndef REPORT_PROFILE_CAVEATS_H
#define REPORT_PROFILE_CAVEATS_H

#include "report/base/error.h"
#include "report/profile/profile.h"

/* Adds one warning for each ending or loss. They may hold the user's text. */
void caveats_note(const struct profile *profile, const bool *chosen, struct diagnostics *notes);

/* The same for the clock and for unsampled time. */
void caveats_note_clock(const struct profile *profile, const bool *chosen,
                        struct diagnostics *notes);

/* Whether the clock may have skewed the times. One of the notes then says why. */
bool caveats_times_suspect(const struct profile *profile, const bool *chosen);

#endif
