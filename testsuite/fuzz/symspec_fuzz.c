/* The symspec parser, under our rules and under GNU's. */
#include "compat/gprof/quirks.h"
#include "report/base/array.h"

static void parse(const char *text, const struct policy *policy)
{
    const char *slash = policy->arc_slash(text);
    struct symspec spec = (policy == &gnu_policy ? gnu_parse_symspec : symspec_parse)(text);

    if (slash && *slash != '/')
        abort();
    symspec_free(&spec);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    char *text = xmemdup(bytes, size, size + 1);

    parse(text, &mended_policy);
    parse(text, &gnu_policy);
    free(text);
    return 0;
}
