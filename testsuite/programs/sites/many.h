/* Applies a macro to 1,024 octal numbers. */
#ifndef TESTSUITE_MANY_H
#define TESTSUITE_MANY_H

#define MANY 1024

/* clang-format off */
#define EACH_OF_8(m, n) m(n##0) m(n##1) m(n##2) m(n##3) m(n##4) m(n##5) m(n##6) m(n##7)
#define EACH_OF_64(m, n) EACH_OF_8(m, n##0) EACH_OF_8(m, n##1) EACH_OF_8(m, n##2) EACH_OF_8(m, n##3) \
                         EACH_OF_8(m, n##4) EACH_OF_8(m, n##5) EACH_OF_8(m, n##6) EACH_OF_8(m, n##7)
#define EACH_OF_512(m, n) EACH_OF_64(m, n##0) EACH_OF_64(m, n##1) EACH_OF_64(m, n##2) EACH_OF_64(m, n##3) \
                          EACH_OF_64(m, n##4) EACH_OF_64(m, n##5) EACH_OF_64(m, n##6) EACH_OF_64(m, n##7)
#define EACH_OF_MANY(m) EACH_OF_512(m, 00) EACH_OF_512(m, 01)
/* clang-format on */

#endif
