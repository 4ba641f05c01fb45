/* Expands and parses the arguments, and chooses the command. */
#include "report/cli/cli.h"

#include "report/base/array.h"
#include "report/base/output.h"
#include "report/cli/commands.h"
#include "report/cli/words.h"

static int describe_self(const struct options *options, struct diagnostics *diagnostics)
{
    struct output output;

    if (!output_open(&output, NULL, diagnostics))
        return EXIT_FAILURE;
    if (options->help)
        options_print_help(output.stream);
    else
        fputs("gprofx " GPROFX_VERSION "\n", output.stream);
    return output_close(&output, true, diagnostics) ? EXIT_SUCCESS : EXIT_FAILURE;
}

int cli_run(char *const *arguments, bool as_gprof, const struct gprof_support *gprof,
            struct diagnostics *diagnostics)
{
    char **words = expand_words(arguments, diagnostics);
    struct options options;
    int status = EXIT_FAILURE;

    if (!words)
        return status;

    bool diff = !as_gprof && words[1] && strcmp(words[1], "diff") == 0;
    if (options_parse(&options, words + diff, diagnostics)) {
        options.compat |= as_gprof;
        if (options.help || options.version)
            status = describe_self(&options, diagnostics);
        else
            status = (diff ? run_diff : run_report)(&options, gprof, diagnostics);
    }
    options_free(&options);
    freeargv(words);
    return status;
}
