/* This process's profile from its first record to its sealing, and the CPU time that it covers.
 * Call with the lock held. */
#ifndef MCOUNT_STORE_RECORDING_H
#define MCOUNT_STORE_RECORDING_H

#include "gmonfmt/format.h"

#include <stdbool.h>

struct recording {
    struct gmonfmt_process *process;
    uint64_t sampled_ns;
    uint64_t read_at_ns;  /* the monotonic time of the last reading */
    uint64_t read_cpu_ns; /* what it gave */
};

/* Begins the profile of the process `pid`, in memory. False if there is none for it. */
bool recording_open(uint32_t pid);

/* Creates the file. Call once the executable is recorded, and nothing else, so that the file is a
 * valid profile from the moment that it has a name. */
void recording_publish(void);

/* The process's record; NULL before recording_open. */
struct gmonfmt_process *recording_process(void);

/* Adds time that a thread has used, and now and then asks the kernel for the true total, so that
 * a crash finds it nearly right. */
void recording_add_time(uint64_t ns);

void recording_add_sampled(uint64_t ns);

/* The CPU time so far, outside pauses, that no sample covers. */
uint64_t recording_unsampled_ns(void);

void recording_set_paused(bool paused);
void recording_reset(void);

enum loss {
    LOST_CALL,
    LOST_SAMPLE
};

/* Counts something that there was no memory for. */
void recording_lose(enum loss loss);

/* Returns 0 or an errno. */
int recording_snapshot(const char *path);

/* Puts a sealed profile in the live one's place. */
void recording_seal(void);

#endif
