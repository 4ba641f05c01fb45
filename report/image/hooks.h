/* What a file shows of -pg: its calls to mcount and kin, or a build that lost them. */
#ifndef REPORT_IMAGE_HOOKS_H
#define REPORT_IMAGE_HOOKS_H

#include "report/image/object.h"

/* Whether it leaves one of the hooks to the dynamic loader. */
bool hooks_imported(const struct object *object);

/* Whether any of its code calls a hook that `table`, its symbols, defines. */
bool hooks_called(const struct object *object, const struct symbol_table *table);

/* Whether one of these addresses lies in a function that has called a hook by then. It sorts them.
 * Always false on CPUs whose instructions are not decoded. */
bool hooks_passed(const struct object *object, const struct symbol_table *table,
                  uint64_t *addresses, size_t count);

/* Whether its debug information says that gcc compiled code with -pg and -flto, and then generated
 * it without -pg. */
bool hooks_lost_to_lto(const struct object *object);

#endif
