/* The symbol table that -S names: what nm prints, or /proc/kallsyms. */
#ifndef REPORT_IMAGE_NM_TABLE_H
#define REPORT_IMAGE_NM_TABLE_H

#include "report/base/text_map.h"
#include "report/image/image.h"

/* Appends the symbols whose letter is among `classes`. `names` comes to own their names. */
bool nm_table_read(const char *path, const char *classes, struct text_map *names,
                   struct symbol_table *table, struct diagnostics *diagnostics);

#endif
