/* Gives each image the end of its path, as short as keeps it apart from the others. */
#include "report/code/names.h"

struct image_tail {
    const char *path, *tail;
    uint32_t image;
};

static int compare_tails(const void *left_pointer, const void *right_pointer)
{
    const struct image_tail *left = left_pointer, *right = right_pointer;

    return strcmp(left->tail, right->tail) ?: COMPARE(left->image, right->image);
}

/* Takes in one more folder, if there is one. */
static bool lengthen(struct image_tail *image)
{
    if (image->tail == image->path)
        return false;
    for (image->tail--; image->tail > image->path && image->tail[-1] != '/'; image->tail--)
        ;
    return true;
}

/* Lengthens each tail that another path shares. The tails are sorted. */
static bool lengthen_shared_tails(struct image_tail *tails, size_t count)
{
    bool changed = false;

    for (size_t first = 0, end; first < count; first = end) {
        bool paths_differ = false;

        for (end = first + 1; end < count && !strcmp(tails[end].tail, tails[first].tail); end++)
            paths_differ |= strcmp(tails[end].path, tails[first].path) != 0;
        for (size_t i = first; paths_differ && i < end; i++)
            changed |= lengthen(&tails[i]);
    }
    return changed;
}

char **label_images(const struct profile *profile)
{
    char **labels = XNEWVEC(char *, profile->image_count);
    struct image_tail *tails = XNEWVEC(struct image_tail, profile->image_count);

    for (uint32_t i = 0; i < profile->image_count; i++) {
        const char *path = profile->images[i].path;

        tails[i] = (struct image_tail){path, lbasename(path), i};
    }
    do
        qsort(tails, profile->image_count, sizeof *tails, compare_tails);
    while (lengthen_shared_tails(tails, profile->image_count));

    /* What is still shared is one path whose file was replaced. */
    for (uint32_t i = 0, version = 1; i < profile->image_count; i++) {
        version = i && strcmp(tails[i].tail, tails[i - 1].tail) == 0 ? version + 1 : 1;
        labels[tails[i].image] =
            version > 1 ? xasprintf("%s#%u", tails[i].tail, version) : xstrdup(tails[i].tail);
    }
    free(tails);
    return labels;
}
