/* What an ELF file asks of the dynamic loader, and which names it was linked with. */
#ifndef REPORT_IMAGE_LINKAGE_H
#define REPORT_IMAGE_LINKAGE_H

#include "report/image/object.h"

/* The address of a GOT slot that the loader fills with this symbol; 0 if there is none. */
uint64_t linkage_slot(const struct object *object, const char *name);

/* Whether its uses of this name are bound by the dynamic loader. */
bool linkage_imports(const struct object *object, const char *name);

/* Whether the name of some symbol, defined or not, holds this text. */
bool linkage_mentions(const struct object *object, const char *text);

/* Counting from 1, the place of the first needed library whose name starts so; 0 if none does. */
size_t linkage_needs(const struct object *object, const char *prefix);

#endif
