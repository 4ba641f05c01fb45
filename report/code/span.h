/* A span is a run of an image's addresses that has one name: a function, a piece of one, or a
 * source line. */
#ifndef REPORT_CODE_SPAN_H
#define REPORT_CODE_SPAN_H

#include "report/base/address_search.h"
#include "report/image/image.h"

struct span {
    uint64_t address, end;     /* `address` comes first, for span_index_at */
    const char *name;          /* NULL for a gap between symbols, or if `nameless` */
    struct source_line source; /* set for a source line; a function's is found when needed */
    uint64_t owner;            /* if `joins`: the address of the span whose row this one shares */
    double ticks;
    uint32_t order; /* its symbol's place in the symbol table; lines follow all symbols */
    uint16_t rank;  /* of two at one address, the lower survives */
    bool local, entry, stub, joins;
    bool ifunc;    /* it chooses the code that runs under its name */
    bool shared;   /* other symbols start at its address too */
    bool nameless; /* one function, of which only the extent is known */
};

struct span_list {
    struct span *spans;
    size_t count, capacity;
};

struct span_options {
    bool no_static;      /* -a */
    bool functions_only; /* -D */
    bool by_line;        /* -l */
};

void span_append(struct span_list *list, struct span span);

/* Sorts by address and keeps one span at each. */
void spans_keep_best(struct span_list *list);

/* Lengthens a sorted list of disjoint spans until it covers every address. */
void spans_fill_gaps(struct span_list *list);

/* In a sorted list, the last span that starts at or before the address; else the first. */
static inline size_t span_index_at(const struct span_list *list, uint64_t address)
{
    return address_index(list->spans, sizeof *list->spans, list->count, address);
}

/* 0, 1 or 2: among aliases, the name with fewer is the public one. */
static inline uint8_t leading_underscores(const char *name)
{
    return name[0] == '_' ? 1 + (name[1] == '_') : 0;
}

/* Whether the name is one that libraries add for their own use. */
bool is_obscure_alias(const char *name);

/* Our own rules: a symbol reaches as far as its size says, and foo.cold is part of foo. */
void spans_by_size(struct image *image, const struct span_options *options, struct span_list *list);

#endif
