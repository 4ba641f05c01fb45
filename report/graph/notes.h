/* What a reader must know before trusting a graph: runs cut short, and what was not recorded. */
#ifndef REPORT_GRAPH_NOTES_H
#define REPORT_GRAPH_NOTES_H

#include "report/base/error.h"
#include "report/graph/graph.h"

/* Adds one warning for each kind of loss. They hold no text of the user's. */
void graph_note_losses(const struct graph *graph, struct diagnostics *notes);

/* Warns of each instrumented image that has time but no counted call. */
void graph_warn_of_uncounted_images(const struct graph *graph, struct diagnostics *diagnostics);

#endif
