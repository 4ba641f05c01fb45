/* Names PLT stubs, which no symbol table lists. */
#ifndef REPORT_IMAGE_PLT_H
#define REPORT_IMAGE_PLT_H

#include "report/image/object.h"

/* Appends "name@plt" for each stub. `table` already holds the IFUNC symbols that name some. */
void plt_add_symbols(struct object *object, struct symbol_table *table);

#endif
