/* The source lines of a PE file, which libdw cannot open. They are libbfd's. */
#ifndef REPORT_IMAGE_PE_LINES_H
#define REPORT_IMAGE_PE_LINES_H

#include "report/image/object.h"

/* As image_line_at. */
bool pe_line_at(struct object *object, uint64_t address, struct source_line *source);

/* As image_lines, in an array to be freed. */
struct line_row *pe_line_table(struct object *object, size_t *count);

#endif
