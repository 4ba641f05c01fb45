/* Finds the profiles that a merge would count twice, and those of the same run that it lacks. */
#ifndef REPORT_LOAD_RELATIVES_H
#define REPORT_LOAD_RELATIVES_H

#include "report/load/input.h"
#include "report/profile/profile.h"

/* Of the files that came from folders, drops with a warning those that the others cover: a
 * snapshot beside a later profile of its process, and gmon.sum beside what it may sum. */
void drop_covered_inputs(struct input_list *inputs, struct diagnostics *diagnostics);

/* Warns of processes that were merged more than once, and of their run's missing ones. */
void warn_of_relatives(const struct profile *profile, const struct input_list *inputs,
                       struct diagnostics *diagnostics);

#endif
