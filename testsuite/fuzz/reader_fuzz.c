/* The multi-image reader, and the merger that trusts what the reader has checked. */
#include "gmonfmt/reader.h"
#include "report/load/merge.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    struct diagnostics diagnostics = {0};
    struct gmonfmt_process_entry first;
    struct gmonfmt_file file;

    gmonfmt_peek(bytes, size, &first);
    if (gmonfmt_read(bytes, size, &file)) {
        struct merger *merger = merger_create(DETAIL_ALL, &diagnostics);

        if (merge_file(merger, "first", &file, false))
            merge_file(merger, "second", &file, false);
        profile_free(merger_finish(merger));
    }
    gmonfmt_file_free(&file);
    diagnostics_free(&diagnostics);
    return 0;
}
