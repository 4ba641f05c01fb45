/* --format=json, as doc/json.md describes it. */
#ifndef REPORT_JSON_JSON_H
#define REPORT_JSON_JSON_H

#include "report/graph/graph.h"

#include <stdio.h>

void json_write(FILE *out, const struct graph *graph);

#endif
