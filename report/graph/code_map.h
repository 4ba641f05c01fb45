/* Maps a profile's addresses to the graph's functions, in two steps: first every address is
 * touched, then the spans that were touched become rows. An image's symbols are read at its first
 * touch. */
#ifndef REPORT_GRAPH_CODE_MAP_H
#define REPORT_GRAPH_CODE_MAP_H

#include "report/graph/graph.h"
#include "report/graph/span.h"

struct code_map *code_map_create(const struct graph *graph, const struct span_options *options);
void code_map_free(struct code_map *map);

/* An image's spans, which cover every address. */
struct span_list *code_map_spans(struct code_map *map, uint32_t image);

/* Gives the place in which code_map_make_rows will leave the location's function: NO_INDEX if the
 * policy gives it no row. */
const uint32_t *code_map_touch(struct code_map *map, struct location location);

/* The same for an arc's callee, which belongs to the start of its function. */
const uint32_t *code_map_touch_entry(struct code_map *map, struct location location);

/* Touches each of the image's own functions. */
void code_map_touch_all(struct code_map *map, uint32_t image);

/* Fills in the graph's functions. A span with ticks counts as touched. */
void code_map_make_rows(struct code_map *map, struct graph *graph);

/* The span at which a function starts. */
const struct span *code_map_span_of(const struct code_map *map, uint32_t function);

#endif
