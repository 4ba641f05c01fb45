/* Follows the regions of LLVM's and Intel's OpenMP runtimes, through OpenMP's interface for tools.
 */
#ifndef MCOUNT_OPENMP_OMPT_H
#define MCOUNT_OPENMP_OMPT_H

/* What ompt_start_tool is to return, or NULL if regions are not followed. */
void *ompt_tool(void);

#endif
