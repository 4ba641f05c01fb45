/* The command line, parsed. One table gives both the parser and --help. */
#ifndef REPORT_CLI_OPTIONS_H
#define REPORT_CLI_OPTIONS_H

#include "report/diff/diff.h"
#include "report/graph/build.h"
#include "report/text/text.h"

/* Every string points into the words that were parsed. */
struct options {
    char **operands;
    size_t operand_count;
    struct text_options text;
    struct graph_options graph;
    struct image_options images;
    struct diff_options diff;
    struct filter graph_or_arcs; /* of -q and -Q: which it is depends on the policy */
    struct word_list focus, hide;
    const char *format, *view, *output, *image, *classic_format;
    bool compat, short_names, help, version;
};

/* `words[0]` is the program or the subcommand. The caller frees the options, also after a failure.
 */
bool options_parse(struct options *options, char **words, struct diagnostics *diagnostics);

/* For any output but gprof's reports: warns of the options that it cannot obey. */
void options_drop_text_only(struct options *options, struct diagnostics *diagnostics);

/* Settles what depends on the policy, and copies what two stages both need. */
void options_finish(struct options *options, const struct policy *policy);

void options_free(struct options *options);

void options_print_help(FILE *out);

#endif
