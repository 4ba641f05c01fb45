/* A library that is usually built without -pg. */
#ifndef SERVICE_H
#define SERVICE_H

int plain(int value);
int shared_inside(int value); /* the library calls it too */
int calls_inside(int times);
int chosen(int value);    /* an IFUNC */
int versioned(int value); /* adds 2, and its older version 1 */
int old_versioned(int value);
int leaves_by_jump(const char *text);
int (*address_of_plain(void))(int);
const void *return_address(void);
double weigh(long a, long b, long c, long d, long e, long f, long g, long h, long i, double j,
             double k, double l, double m, double n, double o, double p, double q, double r);
double add_up(int count, ...);

struct large {
    long parts[8];
};
struct large make_large(long first);

#endif
