/* The steps that every profile goes through, for a report and for `record` alike. */
#include "report/load/decode.h"

bool decode_profile(const char *path, const struct input_bytes *contents, struct gmonfmt_file *file,
                    struct diagnostics *diagnostics)
{
    (void)path;
    (void)diagnostics;
    return gmonfmt_read(contents->bytes, contents->size, file);
}
