/* Tables and paragraphs: fitted to a terminal, and plain and whole anywhere else.
 * All text is escaped here. */
#ifndef REPORT_VIEW_TABLE_H
#define REPORT_VIEW_TABLE_H

#include "report/slice/slice.h"

#include <stdio.h>

struct terminal {
    FILE *out;
    int width; /* 0: no limit */
    bool styled;
};

struct terminal terminal_open(FILE *out);

/* Prints a line, broken between words to fit. */
void terminal_say(const struct terminal *terminal, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* An escaped and distinct label for each function, to go to free_names. Where the width is
 * limited, long C++ names are shortened, as cutting would leave only their namespaces. */
char **terminal_function_labels(const struct terminal *terminal, const struct graph *graph);

enum column_flag {
    COLUMN_TEXT = 1,     /* aligned left, and shortened in the middle to fit */
    COLUMN_OPTIONAL = 2, /* left out of a narrow terminal, from the right */
};

struct column {
    const char *heading;
    unsigned flags;
};

struct cell;

/* Starts zeroed but for the columns. Cells are added row by row; a column that has nothing in it
 * is not printed. */
struct table {
    const struct column *columns;
    size_t column_count;
    struct cell *cells;
    size_t cell_count, cell_capacity;
    bool has_few_samples;
};

#define TABLE_OF(array) ((struct table){.columns = (array), .column_count = ARRAY_SIZE(array)})

void table_add(struct table *table, const char *format, ...) __attribute__((format(printf, 2, 3)));
void table_add_blank(struct table *table);

/* Blank unless `known`. */
void table_add_count(struct table *table, bool known, uint64_t count);

/* Seconds, after "~" if they rest on few samples. */
void table_add_cost(struct table *table, struct cost cost);

/* Indents the last cell as a node of a tree. */
void table_indent(struct table *table, size_t depth);

/* Shows the row of the last cell as less important. */
void table_fade_row(struct table *table);

/* Prints a blank line and the table, explains "~" if it is used, and frees the cells. */
void table_finish(struct table *table, const struct terminal *terminal);

#endif
