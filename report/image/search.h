/* Finds an image's file and its separate debug file on this machine, or else through debuginfod. */
#ifndef REPORT_IMAGE_SEARCH_H
#define REPORT_IMAGE_SEARCH_H

#include "report/image/object.h"

struct search;

struct search *search_create(const struct profile *profile, const struct image_options *options,
                             struct diagnostics *diagnostics);
void search_free(struct search *search);

struct search_result {
    struct object *object; /* or NULL */
    bool unverified;       /* it has no build ID, and only its name and size are right */
    const char *cause;     /* why the recorded path could not be opened; NULL if it could */
    bool missing;          /* the cause is that nothing is there */
    char *namesake;        /* the first other build that was found in another place, to be freed */
};

struct search_result search_image(struct search *search, const struct profile_image *image);

/* NULL if there is none. */
struct object *search_debug_file(struct search *search, const struct profile_image *image,
                                 const struct object *program);

#endif
