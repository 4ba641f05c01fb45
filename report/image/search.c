/* Lists the places where a file may be, and takes the first one whose identity is right. A name
 * alone is never enough. */
#include "report/image/search.h"

#include "report/image/debuginfod.h"

#include <errno.h>
#include <fts.h>
#include <libgen.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#define DEBUG_ROOT "/usr/lib/debug"

struct paths {
    char **items;
    size_t count, capacity;
};

struct indexed_file {
    char *build_id, *path;
};

struct search {
    const char *sysroot;        /* "" if there is none */
    struct paths folders;       /* the search path */
    char *program_folder;       /* where the executable on the command line is, or NULL */
    struct debuginfod *servers; /* NULL if none may be asked */
    bool indexed;
    struct indexed_file *index; /* the files with a build ID anywhere below `folders` */
    size_t index_count, index_capacity;
};

static void paths_add(struct paths *paths, char *path)
{
    *ARRAY_PUSH(paths->items, paths->count, paths->capacity) = path;
}

static void paths_free(struct paths *paths)
{
    for (size_t i = 0; i < paths->count; i++)
        free(paths->items[i]);
    free(paths->items);
}

static char *folder_of(const char *path)
{
    char *real = lrealpath(path);
    char *folder = xstrdup(dirname(real));

    free(real);
    return folder;
}

static void check_folder(const char *folder, const char *option, struct diagnostics *diagnostics)
{
    struct stat status;
    int error = stat(folder, &status) != 0 ? errno : S_ISDIR(status.st_mode) ? 0 : ENOTDIR;

    if (error)
        warning(diagnostics, "%s: %s: %s", option, folder, strerror(error));
}

struct search *search_create(const struct profile *profile, const struct image_options *options,
                             struct diagnostics *diagnostics)
{
    struct search *search = XCNEW(struct search);
    char *list = xstrdup(options->search_path ? options->search_path : ""), *rest;

    search->servers = options->offline ? NULL : debuginfod_create(diagnostics);
    search->sysroot = options->sysroot ? options->sysroot : "";
    if (*search->sysroot)
        check_folder(search->sysroot, "--sysroot", diagnostics);
    for (char *folder = strtok_r(list, ":", &rest); folder; folder = strtok_r(NULL, ":", &rest)) {
        check_folder(folder, "--search-path", diagnostics);
        paths_add(&search->folders, xstrdup(folder));
    }
    free(list);
    for (size_t i = 0; i < profile->image_count && !search->program_folder; i++)
        if (profile->images[i].given)
            search->program_folder = folder_of(profile->images[i].given);
    return search;
}

void search_free(struct search *search)
{
    for (size_t i = 0; i < search->index_count; i++) {
        free(search->index[i].build_id);
        free(search->index[i].path);
    }
    debuginfod_free(search->servers);
    free(search->index);
    free(search->program_folder);
    paths_free(&search->folders);
    free(search);
}

static void index_folder(struct search *search, char *folder)
{
    FTS *tree =
        fts_open((char *[]){folder, NULL}, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR, NULL);
    const char *cause;

    if (!tree)
        return;
    for (const FTSENT *entry; (entry = fts_read(tree));) {
        struct object *object =
            entry->fts_info == FTS_F ? object_open(entry->fts_path, &cause) : NULL;

        if (object && object->build_id)
            *ARRAY_PUSH(search->index, search->index_count, search->index_capacity) =
                (struct indexed_file){xstrdup(object->build_id), xstrdup(object->path)};
        object_close(object);
    }
    fts_close(tree);
}

/* The last resort, for files that were renamed: it opens everything below the search path. */
static void add_indexed(struct search *search, const char *build_id, struct paths *paths)
{
    if (!build_id)
        return;
    for (size_t i = 0; i < search->folders.count && !search->indexed; i++)
        index_folder(search, search->folders.items[i]);
    search->indexed = true;
    for (size_t i = 0; i < search->index_count; i++)
        if (strcmp(search->index[i].build_id, build_id) == 0)
            paths_add(paths, xstrdup(search->index[i].path));
}

static void add_by_build_id(const struct search *search, const char *build_id, const char *suffix,
                            struct paths *paths)
{
    if (!build_id)
        return;

    char *name = xasprintf("/.build-id/%.2s/%s%s", build_id, build_id + 2, suffix);
    for (size_t i = 0; i < search->folders.count; i++)
        paths_add(paths, concat(search->folders.items[i], name, NULL));
    if (*search->sysroot)
        paths_add(paths, concat(search->sysroot, DEBUG_ROOT, name, NULL));
    paths_add(paths, concat(DEBUG_ROOT, name, NULL));
    free(name);
}

static bool is_recorded_file(const struct profile_image *image, const char *path)
{
    struct stat recorded, tried;

    return stat(image->path, &recorded) == 0 && stat(path, &tried) == 0 &&
           recorded.st_dev == tried.st_dev && recorded.st_ino == tried.st_ino;
}

/* A copy has a new time, but where the image ran, a new time means a new build. */
static void try_image(const struct profile_image *image, const char *path,
                      struct search_result *result)
{
    const char *cause;
    struct object *object = object_open(path, &cause);

    if (!object && strcmp(path, image->path) == 0) {
        result->cause = cause;
        result->missing = access(path, F_OK) != 0 && (errno == ENOENT || errno == ENOTDIR);
    }
    if (!object)
        return;

    enum object_match match = object_match(object, image);
    result->unverified = match == OBJECT_SAME_SIZE;
    if (match == OBJECT_SAME || (result->unverified && !is_recorded_file(image, path))) {
        result->object = object;
        return;
    }
    if (!result->namesake && !is_recorded_file(image, path))
        result->namesake = xstrdup(path);
    object_close(object);
}

static void try_images(const struct profile_image *image, struct paths *paths,
                       struct search_result *result)
{
    for (size_t i = 0; i < paths->count && !result->object; i++)
        try_image(image, paths->items[i], result);
    paths_free(paths);
    *paths = (struct paths){0};
}

static struct object *fetch(struct search *search, enum debuginfod_part part,
                            const struct profile_image *image, const char *build_id)
{
    return search->servers ? debuginfod_fetch(search->servers, part, build_id, image->path) : NULL;
}

static bool carries_all_names(const struct profile_image *image)
{
    for (size_t i = 0; i < image->symbol_count; i++)
        if (!*image->symbols[i].name && image->symbols[i].size > 0)
            return false;
    return image->named;
}

struct search_result search_image(struct search *search, const struct profile_image *image)
{
    const char *name = lbasename(image->path);
    struct search_result result = {0};
    struct paths paths = {0};

    if (image->given)
        paths_add(&paths, xstrdup(image->given));
    if (*search->sysroot)
        paths_add(&paths, concat(search->sysroot, "/", image->path, NULL));
    for (size_t i = 0; i < search->folders.count; i++) {
        paths_add(&paths, concat(search->folders.items[i], "/", name, NULL));
        paths_add(&paths, concat(search->folders.items[i], "/", image->path, NULL));
    }
    paths_add(&paths, xstrdup(image->path));
    if (search->program_folder)
        paths_add(&paths, concat(search->program_folder, "/", name, NULL));
    add_by_build_id(search, image->build_id, "", &paths);
    try_images(image, &paths, &result);
    if (result.object)
        return result;

    /* A debug file alone has no code, but it has the names and the lines. */
    add_indexed(search, image->build_id, &paths);
    add_by_build_id(search, image->build_id, ".debug", &paths);
    try_images(image, &paths, &result);
    if (!result.object && !carries_all_names(image)) {
        result.object = fetch(search, DEBUGINFOD_EXECUTABLE, image, image->build_id)
                            ?: fetch(search, DEBUGINFOD_DEBUG_FILE, image, image->build_id);
        result.unverified = false;
    }
    return result;
}

static bool is_debug_file_of(const struct object *debug, const struct object *program)
{
    if (!debug->has_lines && (program->has_symtab || !debug->has_symtab))
        return false;
    if (debug->build_id && program->build_id)
        return strcmp(debug->build_id, program->build_id) == 0;
    return program->debug_link && crc32_z(0, debug->bytes, debug->size) == program->debug_link_crc;
}

static struct object *try_debug_files(const struct object *program, struct paths *paths)
{
    struct object *found = NULL;
    const char *cause;

    for (size_t i = 0; i < paths->count && !found; i++) {
        struct object *debug = object_open(paths->items[i], &cause);

        if (debug && is_debug_file_of(debug, program))
            found = debug;
        else
            object_close(debug);
    }
    paths_free(paths);
    *paths = (struct paths){0};
    return found;
}

static void add_by_debug_link(const struct search *search, const struct profile_image *image,
                              const struct object *program, struct paths *paths)
{
    const char *link = program->debug_link;
    char *here = folder_of(program->path);
    char *recorded = xstrndup(image->path, lbasename(image->path) - image->path);

    paths_add(paths, concat(here, "/", link, NULL));
    paths_add(paths, concat(here, "/.debug/", link, NULL));
    for (size_t i = 0; i < search->folders.count; i++) {
        paths_add(paths, concat(search->folders.items[i], "/", link, NULL));
        paths_add(paths, concat(search->folders.items[i], "/", recorded, link, NULL));
    }
    paths_add(paths, concat(search->sysroot, DEBUG_ROOT "/", recorded, link, NULL));
    free(recorded);
    free(here);
}

struct object *search_debug_file(struct search *search, const struct profile_image *image,
                                 const struct object *program)
{
    struct paths paths = {0};

    add_by_build_id(search, program->build_id, ".debug", &paths);
    if (program->debug_link)
        add_by_debug_link(search, image, program, &paths);
    /* A stripped copy may have been found first, and the original still be there. */
    paths_add(&paths, xstrdup(image->path));

    struct object *debug = try_debug_files(program, &paths);
    if (debug)
        return debug;
    add_indexed(search, program->build_id, &paths);
    return try_debug_files(program, &paths)
               ?: fetch(search, DEBUGINFOD_DEBUG_FILE, image, program->build_id);
}
