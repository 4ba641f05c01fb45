/* Finds a source file, which may have moved since it was compiled. */
#include "report/code/source_file.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

struct found {
    struct text_file text;
    struct stat status;
};

/* The path comes from debug information, which could name a device or a pipe. */
static bool read_regular(const char *path, struct found *file)
{
    return stat(path, &file->status) == 0 && S_ISREG(file->status.st_mode) &&
           text_file_read(&file->text, path);
}

static bool read_in(const char *folder, size_t length, const char *name, struct found *file)
{
    char *path = xasprintf("%.*s/%s", (int)length, folder, name);
    bool found = read_regular(path, file);

    free(path);
    return found;
}

static bool search(const struct word_list *lists, const char *name, struct found *file)
{
    for (size_t i = 0; i < lists->count; i++) {
        for (const char *folder = lists->words[i]; *(folder += strspn(folder, ":"));) {
            size_t length = strcspn(folder, ":");

            if (read_in(folder, length, name, file))
                return true;
            folder += length;
        }
    }
    return false;
}

static bool find(const struct code *code, const char *path, struct found *file,
                 struct diagnostics *diagnostics)
{
    const char *sysroot = code->options.sysroot;
    const struct word_list *folders = &code->options.source_folders;

    if ((sysroot && read_in(sysroot, strlen(sysroot), path, file)) || read_regular(path, file) ||
        (*path != '/' && search(folders, path, file)) || search(folders, lbasename(path), file))
        return true;
    if (diagnostics && access(path, R_OK) != 0 && errno != ENOENT && errno != ENOTDIR)
        warning(diagnostics, "%s: cannot read this source file: %s", path, strerror(errno));
    else if (diagnostics)
        warning(diagnostics, "%s: could not locate this source file; name its folder with -I",
                path);
    return false;
}

bool source_file_read(const struct code *code, const char *path, struct text_file *text,
                      struct diagnostics *diagnostics)
{
    struct found file = {0};
    bool found = find(code, path, &file, diagnostics);

    *text = file.text;
    return found;
}

/* Than the image's file or, if that is gone, than its run. */
static bool is_newer(const struct code *code, uint32_t index, time_t changed)
{
    const struct profile *profile = code->profile;
    const struct profile_image *image = &profile->images[index];
    uint64_t started_ns = profile->process_count ? profile->processes[0].record.started_ns : 0;
    struct stat status;

    if (started_ns && (uint64_t)changed > started_ns / NS_PER_SECOND)
        return true;
    return stat(image->given ?: image->path, &status) == 0 && changed > status.st_mtime;
}

bool source_text_read(const struct code *code, const char *path, uint32_t image,
                      struct source_text *text, struct diagnostics *diagnostics)
{
    struct found file = {0};
    size_t capacity = 0;

    *text = (struct source_text){0};
    if (!find(code, path, &file, diagnostics))
        return false;
    if (diagnostics && is_newer(code, image, file.status.st_mtime))
        warning(diagnostics, "%s: is newer than %s, so its lines may have moved", path,
                code->image_labels[image]);
    if (diagnostics && file.text.is_binary)
        warning(diagnostics, "%s: is shown only up to its first NUL byte", path);
    text->bytes = file.text.bytes;
    for (char *line; (line = text_file_next_line(&file.text));)
        *ARRAY_PUSH(text->lines, text->count, capacity) = line;
    return true;
}

void source_text_free(struct source_text *text)
{
    free(text->lines);
    free(text->bytes);
}
