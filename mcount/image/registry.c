/* The order in which the kinds of image are asked. */
#include "mcount/image/registry.h"

#include "mcount/image/catalog.h"
#include "mcount/image/news.h"
#include "mcount/image/permanent.h"
#include "mcount/image/segments.h"

struct location registry_place(uintptr_t address, const struct location *in_image)
{
    struct location location;

    if (in_runtime(address))
        return (struct location){0, catalog_image(GMONFMT_IMAGE_RUNTIME, "[libgmonx]", NULL)};
    if (segments_locate(address, &location))
        return location;
    if (in_image)
        return *in_image;
    return (struct location){0, catalog_image(GMONFMT_IMAGE_ANONYMOUS, "[anonymous]", NULL)};
}

struct location registry_locate(uintptr_t address, enum lookup_purpose purpose)
{
    struct mapping plugin;
    const struct mapping *mapping = permanent_find(address);

    if (!mapping && plugins_find(address, purpose, &plugin))
        mapping = &plugin;
    if (!mapping)
        return registry_place(address, NULL);

    struct location in_image = mapping_location(mapping, address);

    return registry_place(address, &in_image);
}

void registry_forget(void)
{
    catalog_forget();
    news_forget();
    plugins_forget();
    segments_renumber();
}
