/* The multi-image profile format as it lies in a file; doc/format.md is its specification.
 *
 * Every struct here is free of padding and a multiple of 8 bytes long, so the runtime can keep
 * records in a mapped file and count in place. Processes, images, threads and nodes are numbered
 * from 1 in the order in which their records appear; 0 means none. */
#ifndef GMONFMT_FORMAT_H
#define GMONFMT_FORMAT_H

#include <stdint.h>

#define GMONFMT_MAGIC "gmon"
#define GMONFMT_VERSION 2
#define GMONFMT_ALIGN 8

enum gmonfmt_byte_order {
    GMONFMT_LITTLE_ENDIAN = 1,
    GMONFMT_BIG_ENDIAN = 2,
};

enum gmonfmt_state {
    GMONFMT_OPEN = 0x4e45504f,   /* live or cut short: records end at header.size */
    GMONFMT_SEALED = 0x4c414553, /* finished: the last record is GMONFMT_END */
};

struct gmonfmt_header {
    char magic[4];
    uint32_t version;
    uint8_t byte_order;
    uint8_t pointer_size;
    uint16_t machine; /* ELF e_machine */
    uint32_t state;
    uint64_t size; /* open: the offset after the last whole record; sealed: 0 */
};

enum gmonfmt_tag {
    GMONFMT_PROCESS = 1,
    GMONFMT_IMAGE = 2,
    GMONFMT_THREAD = 3,
    GMONFMT_ARCS = 4,
    GMONFMT_NODES = 5,
    GMONFMT_SAMPLES = 6,
    GMONFMT_SYMBOL = 7,
    GMONFMT_PADDING = 8,
    GMONFMT_END = 9,
};

struct gmonfmt_record {
    uint32_t tag;
    uint32_t length; /* of the whole record, these 8 bytes included */
};

enum gmonfmt_ending {
    GMONFMT_ENDING_NONE = 0,     /* still running, killed, or left through _exit or exec */
    GMONFMT_ENDING_NORMAL = 1,   /* exit, a return from main, or _mcleanup */
    GMONFMT_ENDING_SNAPSHOT = 2, /* the program asked for this profile and ran on */
};

enum gmonfmt_process_flag {
    GMONFMT_PROCESS_STACKS = 1,        /* samples carry their call stacks */
    GMONFMT_PROCESS_SPILLED = 2,       /* records were kept in memory and are not in this file */
    GMONFMT_PROCESS_MISSED_UNLOAD = 4, /* a plugin's calls may be credited to its predecessor */
    GMONFMT_PROCESS_FORKED = 8,        /* began at a fork, not at an exec */
    GMONFMT_PROCESS_RESET = 16,        /* the program discarded what came before */
};

/* Followed by two NUL-terminated strings: the host name and the command line. */
struct gmonfmt_process {
    uint64_t run;           /* shared by the processes of one run; never 0 */
    uint64_t birth;         /* with host and pid, identifies the process across exec */
    uint64_t started_ns;    /* since 1970 */
    uint64_t cpu_ns;        /* user + system time that this profile covers */
    uint64_t cpu_before_ns; /* the process's time before that: an exec or a reset came between */
    uint64_t paused_ns;     /* the part of cpu_ns spent with profiling paused */
    uint64_t lost_calls;    /* calls that happened but could not be recorded */
    uint64_t lost_samples;
    uint32_t pid;
    uint32_t parent_pid;
    int32_t rank;        /* -1 outside MPI and Slurm */
    uint32_t ranks;      /* 0 if unknown */
    uint32_t executable; /* an image */
    uint32_t ending;
    uint32_t flags;
    uint32_t requested_hz; /* 0: one sample each kernel tick */
};

enum gmonfmt_image_kind {
    GMONFMT_IMAGE_EXECUTABLE = 1,
    GMONFMT_IMAGE_LIBRARY = 2,
    GMONFMT_IMAGE_VDSO = 3,      /* no file; its symbols are in the profile */
    GMONFMT_IMAGE_RUNTIME = 4,   /* libgmonx's own code wherever it was linked; address 0 only */
    GMONFMT_IMAGE_ANONYMOUS = 5, /* code that belongs to no image; address 0 only */
    GMONFMT_IMAGE_SEGMENT = 6,   /* named by the program; addresses are offsets into it */
};

enum gmonfmt_image_flag {
    GMONFMT_IMAGE_NAMED = 1, /* the profile's symbol records name this image; no file is needed */
    GMONFMT_IMAGE_MAIN = 2,  /* the executable that a merged profile is about */
};

/* Followed by build_id_size bytes, then the NUL-terminated path or name. */
struct gmonfmt_image {
    uint64_t file_size; /* this and mtime_ns identify a file without a build ID; else 0 */
    uint64_t mtime_ns;
    uint16_t kind;
    uint16_t flags;
    uint32_t build_id_size;
};

struct gmonfmt_thread {
    uint64_t cpu_ns;
    uint64_t sampled_ns;
    uint64_t hits;
    uint64_t threads; /* how many threads this record stands for */
    uint32_t process;
    uint32_t tid;  /* 0 if threads were folded together by name */
    char name[16]; /* NUL-padded */
};

/* A GMONFMT_ARCS record holds n 64-bit counts, then n of these. The counts stand apart so that
 * the ones a thread increments share cache lines. The arc was taken count - discarded times. */
struct gmonfmt_arc {
    uint64_t caller_address; /* link-time, inside the call instruction */
    uint64_t callee_address; /* link-time, inside the function called */
    uint64_t discarded;
    uint32_t caller_image;
    uint32_t callee_image; /* 0: this entry is unused */
};

#define GMONFMT_ARC_BYTES (sizeof(uint64_t) + sizeof(struct gmonfmt_arc))

#define GMONFMT_PARENT_NONE 0u         /* an outermost frame */
#define GMONFMT_PARENT_CUT 0xffffffffu /* the frames outside this one are unknown */

/* One frame in the tree of stacks. A parent always precedes its children. */
struct gmonfmt_node {
    uint64_t address; /* link-time, inside the instruction that was running or calling */
    uint32_t image;
    uint32_t parent;
};

struct gmonfmt_sample {
    uint64_t ns;     /* the CPU time that the hits stand for */
    uint64_t hits;   /* may be 0 for time that the runtime measured in itself */
    uint32_t thread; /* 0 in a merged profile */
    uint32_t node;
};

enum gmonfmt_symbol_flag {
    GMONFMT_SYMBOL_LOCAL = 1,
    GMONFMT_SYMBOL_PLT = 2,
    GMONFMT_SYMBOL_POSITION = 4, /* no function: a line (unit 0) or the unit'th inlined call */
};

/* Followed by two NUL-terminated strings: the mangled name and the source file, or "". */
struct gmonfmt_symbol {
    uint64_t address;
    uint64_t size;
    uint32_t image;
    uint32_t flags;
    uint32_t line; /* 0 if unknown */
    uint32_t unit; /* shared by a function and its part "NAME.cold"; may be 0 */
};

struct gmonfmt_end {
    uint32_t crc32; /* of every byte before this field */
    uint32_t reserved;
};

#endif
