/* aarch64: a scalable vector function's arguments, and the registers that it must keep. */
#include "testsuite/programs/workload.h"

#ifdef __ARM_FEATURE_SVE
#include <arm_sve.h>

double sum_lanes(svbool_t lanes, svfloat64_t first, svfloat64_t second);

#ifdef LIBRARY
double sum_lanes(svbool_t lanes, svfloat64_t first, svfloat64_t second)
{
    return svaddv(lanes, svadd_x(lanes, first, second));
}
#else
int main(int argc, char **argv)
{
    svfloat64_t kept = svdup_f64(argc);

    (void)argv;
    REPEAT (2)
        CHECK(sum_lanes(svptrue_b64(), kept, svdup_f64(2)) == 3 * svcntd());
    return 0;
}
#endif
#endif
