/* The executable on the command line, and which of a profile's images it is. */
#ifndef REPORT_LOAD_EXECUTABLE_H
#define REPORT_LOAD_EXECUTABLE_H

#include "report/base/error.h"
#include "report/image/object.h"
#include "report/profile/profile.h"

struct executable {
    const char *path;           /* as it was typed, or `wrapped`; NULL if it was left out */
    char *wrapped;              /* the program, if what was typed is libtool's wrapper of it */
    bool optional;              /* the default a.out, which only a classic file needs */
    struct object *object;      /* NULL if the file cannot be opened */
    char *trouble;              /* then, why not */
    struct profile_image image; /* the file as a profile would describe it */
};

void executable_open(struct executable *executable, const char *path, bool optional);
void executable_close(struct executable *executable);

/* Sets profile->executable, and the `given` path of the image that the executable is. Fails if it
 * is none of them. */
bool executable_place(const struct executable *executable, struct profile *profile,
                      struct diagnostics *diagnostics);

#endif
