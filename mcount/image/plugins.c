/* Finds the image at an address without the loader's lock, and remembers recent answers. */
#include "mcount/image/plugins.h"

#include "mcount/base/map.h"
#include "mcount/base/sys.h"
#include "mcount/count/table.h"
#include "mcount/image/catalog.h"
#include "mcount/image/maps.h"
#include "mcount/image/news.h"
#include "mcount/store/recording.h"

#include <dlfcn.h>
#include <string.h>

/* Only a cache: when it is full it is emptied. */
#define REMEMBERED 2048

struct plugin {
    struct mapping mapping;
    uintptr_t header;
    uint64_t identity;
    uint64_t announcements; /* how many there had been when it was described */
    bool counted;           /* arcs into it may be cached */
    bool usurper;           /* it took a counted image's place unannounced */
};

static struct {
    size_t count;
    struct plugin plugins[REMEMBERED];
} cache;

/* An image as it is found now. */
struct sighting {
    uintptr_t header;
    struct loaded_elf elf;
    const char *name; /* "" if the loader's name for it is not known */
};

static uint64_t identity_of(const struct sighting *sighting)
{
    return hash_bytes(elf_fingerprint(&sighting->elf), sighting->name, strlen(sighting->name));
}

static struct plugin *remembered_at(uintptr_t address)
{
    for (size_t i = 0; i < cache.count; i++)
        if (range_holds(cache.plugins[i].mapping.range, address))
            return &cache.plugins[i];
    return NULL;
}

static bool sight_in_maps(uintptr_t address, struct sighting *sighting, struct range *searched)
{
    struct maps_entry entry;

    if (!maps_find(address, &entry))
        return false;
    *searched = entry.range;
    *sighting = (struct sighting){.header = entry.file_start, .name = ""};
    if (!elf_at(sighting->header, &sighting->elf))
        return false;

    /* Two neighbouring copies of one file, or data mapped from a library, would pass so far. */
    return range_holds(elf_mapping(&sighting->elf).range, address);
}

#if __GLIBC_PREREQ(2, 35)
static bool sight(uintptr_t address, enum lookup_purpose purpose, struct sighting *sighting,
                  struct range *searched)
{
    struct dl_find_object found;

    /* The loader lists an image only after relocating it, which runs its IFUNC resolvers. */
    if (_dl_find_object((void *)address, &found) != 0)
        return purpose != LOOKUP_SAMPLE && sight_in_maps(address, sighting, searched);
    sighting->header = (uintptr_t)found.dlfo_map_start;
    sighting->name = found.dlfo_link_map->l_name;
    return elf_at(sighting->header, &sighting->elf);
}
#else
static bool sight(uintptr_t address, enum lookup_purpose purpose, struct sighting *sighting,
                  struct range *searched)
{
    const struct plugin *plugin = remembered_at(address);

    (void)purpose;
    *sighting = (struct sighting){.header = plugin ? plugin->header : 0, .name = ""};
    if (plugin && plugin->announcements == news_count() &&
        elf_at(sighting->header, &sighting->elf) && identity_of(sighting) == plugin->identity)
        return true;
    return sight_in_maps(address, sighting, searched);
}
#endif

static void evict_overlapping(struct plugin *newcomer)
{
    struct range range = newcomer->mapping.range;

    for (size_t i = cache.count; i-- > 0;) {
        struct plugin *old = &cache.plugins[i];

        if (old->mapping.range.start >= range.end || range.start >= old->mapping.range.end)
            continue;
        if (old->counted && old->announcements == newcomer->announcements && news_settled()) {
            newcomer->usurper = true;
            table_expire_all();
        }
        *old = cache.plugins[--cache.count];
    }
}

static struct plugin *remember(const struct sighting *sighting, uint64_t identity)
{
    struct plugin plugin = {.mapping = elf_mapping(&sighting->elf),
                            .header = sighting->header,
                            .identity = identity,
                            .announcements = news_count()};

    plugin.mapping.image = catalog_image(
        GMONFMT_IMAGE_LIBRARY, catalog_path(sighting->name, &sighting->elf), &sighting->elf);
    evict_overlapping(&plugin);
    cache.count %= REMEMBERED;
    cache.plugins[cache.count] = plugin;
    return &cache.plugins[cache.count++];
}

bool plugins_find(uintptr_t address, enum lookup_purpose purpose, struct mapping *mapping)
{
    struct sighting sighting;

    *mapping = (struct mapping){.range = {address, address + 1}};
    if (!sight(address, purpose, &sighting, &mapping->range))
        return false;

    struct plugin *plugin = remembered_at(address);
    uint64_t identity = identity_of(&sighting);

    /* After any load or unload, the same relative name may mean another file. */
    if (!plugin || plugin->header != sighting.header || plugin->identity != identity ||
        plugin->announcements != news_count())
        plugin = remember(&sighting, identity);
    if (purpose == LOOKUP_CALLEE) {
        plugin->counted = true;
        if (plugin->usurper)
            recording_process()->flags |= GMONFMT_PROCESS_MISSED_UNLOAD;
    }
    *mapping = plugin->mapping;
    return true;
}

void plugins_forget(void)
{
    cache.count = 0;
}
