/* Turns process addresses into locations, over every kind of image.
 * Call with the lock held and the recording open. A location's image is 0 if memory ran out. */
#ifndef MCOUNT_IMAGE_REGISTRY_H
#define MCOUNT_IMAGE_REGISTRY_H

#include "mcount/image/plugins.h"

/* `in_image` is the address's location in the ELF image that holds it, or NULL if none does.
 * The runtime's own code and named segments take precedence. */
struct location registry_place(uintptr_t address, const struct location *in_image);

struct location registry_locate(uintptr_t address, enum lookup_purpose purpose);

static inline struct location mapping_location(const struct mapping *mapping, uintptr_t address)
{
    return (struct location){address - mapping->bias, mapping->image};
}

/* In a forked child. */
void registry_forget(void);

#endif
