/* What can be asked of a merged profile without its images' files. */
#include "report/profile/profile.h"

#include <stdlib.h>

uint64_t histogram_hits(const struct profile_histogram *histogram)
{
    uint64_t hits = 0;

    for (size_t i = 0; i < histogram->bin_count; i++)
        hits += histogram->bins[i];
    return hits;
}

bool profile_image_has_file(const struct profile_image *image)
{
    return image->kind == GMONFMT_IMAGE_EXECUTABLE || image->kind == GMONFMT_IMAGE_LIBRARY;
}

static void free_image(struct profile_image *image)
{
    for (size_t i = 0; i < image->symbol_count; i++) {
        free(image->symbols[i].name);
        free(image->symbols[i].file);
    }
    free(image->symbols);
    free(image->path);
    free(image->build_id);
    free(image->given);
}

void profile_free(struct profile *profile)
{
    if (!profile)
        return;
    for (size_t i = 0; i < profile->source_count; i++)
        free(profile->sources[i].path);
    for (size_t i = 0; i < profile->image_count; i++)
        free_image(&profile->images[i]);
    for (size_t i = 0; i < profile->process_count; i++) {
        free(profile->processes[i].host);
        free(profile->processes[i].command);
    }
    for (size_t i = 0; i < profile->histogram_count; i++)
        free(profile->histograms[i].bins);
    free(profile->sources);
    free(profile->images);
    free(profile->processes);
    free(profile->threads);
    free(profile->arcs);
    free(profile->nodes);
    free(profile->samples);
    free(profile->histograms);
    free(profile->blocks);
    free(profile);
}
