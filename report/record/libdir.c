/* Compiled again for an installation with another LIBDIR. */
#include "report/record/libdir.h"

#ifndef RUNTIME_FOLDER
#define RUNTIME_FOLDER "lib"
#endif

const char runtime_folder[] = RUNTIME_FOLDER;
