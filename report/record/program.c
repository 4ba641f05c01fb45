/* Looks at a program's file for what keeps the dynamic loader from preloading the runtime. */
#include "report/record/program.h"

#include "report/image/linkage.h"

#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#define RELINK "so nothing can be preloaded into it; link it with -pg -lgmonx"
#define USE_CLASSIC                                                                                \
    "so libgmonx cannot be loaded into it; built with -pg, it writes its C library's gmon.out, "   \
    "which gprofx reads"

char *program_find(const char *word)
{
    char *folders = xstrdup(strchr(word, '/') ? "." : getenv("PATH") ?: "");
    char *rest = folders, *found = NULL;

    for (const char *folder; !found && (folder = strsep(&rest, ":"));) {
        char *path =
            word[0] == '/' ? xstrdup(word) : concat(*folder ? folder : ".", "/", word, NULL);

        if (access(path, X_OK) == 0)
            found = lrealpath(path);
        free(path);
    }
    free(folders);
    return found;
}

/* gprofx and its runtime are built for one CPU. */
static const char *mismatch(const struct image_code *code)
{
    const char *cause, *found = NULL;
    struct object *self = object_open("/proc/self/exe", &cause);

    if (code->pointer_size < sizeof(void *))
        found = "it is a 32-bit program, " USE_CLASSIC;
    else if (self && self->code.machine != code->machine)
        found = "it was built for another CPU, " USE_CLASSIC;
    object_close(self);
    return found;
}

static const char *privilege(const char *path)
{
    struct stat file;

    if (stat(path, &file) != 0)
        return NULL;
    if (file.st_mode & S_ISUID && file.st_uid != getuid())
        return "it is set-user-ID, " RELINK;
    if (file.st_mode & S_ISGID && file.st_gid != getgid())
        return "it is set-group-ID, " RELINK;
    if (getuid() != 0 && getxattr(path, "security.capability", NULL, 0) > 0)
        return "it has file capabilities, " RELINK;
    return NULL;
}

/* NULL if nothing in the file stands in the way. */
static const char *obstacle(const struct object *object)
{
    const char *found = mismatch(&object->code);

    if (!object->elf)
        return "it is a Windows program, " USE_CLASSIC;
    if (found)
        return found;
    if (!object->has_interpreter)
        return "it is statically linked, " RELINK;
    if (linkage_needs(object, "libc.") && !linkage_needs(object, "libc.so.6"))
        return "its C library is not glibc, " USE_CLASSIC;
    return privilege(object->path);
}

void program_warn_of_no_profile(const char *word, const char *folder,
                                struct diagnostics *diagnostics)
{
    const char *cause;
    char *path = program_find(word);
    struct object *object = path ? object_open(path, &cause) : NULL;

    cause = object ? obstacle(object) : NULL;
    if (cause)
        warning(diagnostics, "%s wrote no profile: %s", word, cause);
    else
        warning(diagnostics, "%s wrote no profile in %s, or removed it", word, folder);
    object_close(object);
    free(path);
}
