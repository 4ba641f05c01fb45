/* gprofx record: runs a command under the runtime and collects its processes' profiles. */
#ifndef REPORT_RECORD_RECORD_H
#define REPORT_RECORD_RECORD_H

#include "report/base/error.h"

/* `arguments` start at "record" and end in NULL; `self` is how gprofx was invoked.
 * Returns a wait status: the command's, or a failing one with the cause in `diagnostics`. */
int record_run(const char *self, char **arguments, struct diagnostics *diagnostics);

/* Ends this process as `wait_status` says: with that exit status, or by that signal. */
_Noreturn void record_exit(int wait_status);

#endif
