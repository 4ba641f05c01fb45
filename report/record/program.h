/* The program that a word of the command names. */
#ifndef REPORT_RECORD_PROGRAM_H
#define REPORT_RECORD_PROGRAM_H

#include "report/base/error.h"

/* As execvp would find it. An absolute path to be freed, or NULL. */
char *program_find(const char *word);

/* Warns that it wrote no profile, and why if its file shows that. */
void program_warn_of_no_profile(const char *word, const char *folder,
                                struct diagnostics *diagnostics);

#endif
