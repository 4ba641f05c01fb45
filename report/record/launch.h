/* Runs a command with the runtime preloaded, standing in for it towards whoever sends signals. */
#ifndef REPORT_RECORD_LAUNCH_H
#define REPORT_RECORD_LAUNCH_H

#include "report/base/error.h"

#include <sys/wait.h>

/* Exit statuses that are not the command's, as env and timeout have them. */
#define STATUS_OWN_FAILURE W_EXITCODE(125, 0)
#define STATUS_CANNOT_RUN W_EXITCODE(126, 0)
#define STATUS_NOT_FOUND W_EXITCODE(127, 0)

/* `pattern` is for GMONX_OUT and `run` for GMONX_RUN. Returns a wait status; if the command never
 * ran, it is one of the above and there is an error in `diagnostics`. */
int launch(char **command, const char *pattern, const char *run, struct diagnostics *diagnostics);

#endif
