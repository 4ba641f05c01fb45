/* Where gprofx finds the runtime that was installed with it. */
#ifndef REPORT_RECORD_LIBDIR_H
#define REPORT_RECORD_LIBDIR_H

/* Relative to the folder above gprofx's own, so that the installed tree can be moved. */
extern const char runtime_folder[];

#endif
