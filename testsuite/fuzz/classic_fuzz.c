/* The reader of gprof's formats, at each pointer size and byte order, and the merger after it. */
#include "compat/gprof/classic.h"
#include "report/base/array.h"
#include "report/load/merge.h"

static void read_and_merge(const struct classic_input *input)
{
    const struct profile_image executable = {.kind = GMONFMT_IMAGE_EXECUTABLE, .path = "program"};
    struct diagnostics diagnostics = {0};
    struct profile *file = XCNEW(struct profile);

    if (classic_read(input, file, &diagnostics)) {
        struct merger *merger = merger_create(0, &diagnostics);

        merge_classic(merger, file, &executable);
        profile_free(merger_finish(merger));
    }
    profile_free(file);
    diagnostics_free(&diagnostics);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    for (uint8_t pointer_size = 4; pointer_size <= 8; pointer_size += 4) {
        read_and_merge(
            &(struct classic_input){"file", bytes, size, CLASSIC_AUTO, pointer_size, false});
        read_and_merge(
            &(struct classic_input){"file", bytes, size, CLASSIC_AUTO, pointer_size, true});
    }
    return 0;
}
