/* Each view's entry point, and what the views share. */
#ifndef REPORT_VIEW_WRITERS_H
#define REPORT_VIEW_WRITERS_H

#include "report/view/table.h"

/* Rows below this percentage of the time are summed up in one. */
#define LEAST_PERCENT 0.5

bool view_tree(FILE *out, const struct slice *slice, struct diagnostics *diagnostics);
bool view_callers(FILE *out, const struct slice *slice, struct diagnostics *diagnostics);
bool view_images(FILE *out, const struct slice *slice, struct diagnostics *diagnostics);
bool view_threads(FILE *out, const struct slice *slice, struct diagnostics *diagnostics);
bool view_processes(FILE *out, const struct slice *slice, struct diagnostics *diagnostics);
bool view_lines(FILE *out, const struct slice *slice, struct diagnostics *diagnostics);

/* Prints the lines that open every view: what it shows, and of how much time. */
struct terminal view_begin(FILE *out, const struct slice *slice, const char *title);

/* Two cells: the seconds, and their percentage of the slice. */
void view_add_share(struct table *table, const struct slice *slice, struct cost cost);

#endif
