/* Tells by its first bytes what a file is, so that a refusal can say so. */
#ifndef REPORT_IMAGE_FILE_FORMAT_H
#define REPORT_IMAGE_FILE_FORMAT_H

#include <stdbool.h>
#include <stddef.h>

/* Such as "a Mach-O file", to follow "it is"; NULL if the format is none that is known here. */
const char *file_format_name(const void *bytes, size_t size);

bool file_is_elf(const void *bytes, size_t size);
bool file_is_pe(const void *bytes, size_t size);

/* The script that libtool leaves in place of a program that is not installed yet. */
bool file_is_libtool_wrapper(const void *bytes, size_t size);

#endif
