/* What is taken off symbols, for compilers that the end-to-end tests do not have. */
#include "report/code/decorations.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>

#include <cmocka.h>

/* An empty text stands for NULL. */
static void check(char *made, const char *expected)
{
    assert_string_equal(made ?: "", expected);
    free(made);
}

static void fortran_names_of_each_compiler(void **state)
{
    (void)state;
    check(fortran_name("__grid_MOD_smooth.constprop.0", false), "grid::smooth.constprop.0");
    check(fortran_name("_QMgridPsmooth", false), "grid::smooth");
    check(fortran_name("_QPdump@plt", false), "dump@plt");
    check(fortran_name("grid_mp_smooth_", true), "grid::smooth");
    check(fortran_name("dump_", true), "dump");
    check(fortran_name("dump_", false), "");
    check(fortran_name("MAIN__", true), "");
}

static void mpi_names_of_each_binding(void **state)
{
    (void)state;
    check(mpi_name("PMPI_Comm_c2f", false), "MPI_Comm_c2f");
    check(mpi_name("mpi_barrier_", false), "");
    check(mpi_name("mpi_barrier_f08_", true), "MPI_Barrier");
    check(mpi_name("PMPI_COMM_RANK", true), "MPI_Comm_rank");
    check(mpi_name("ompi_allreduce_f@plt", true), "MPI_Allreduce@plt");
    check(mpi_name("ompi_request_wait", true), "");
}

static void regions_name_their_parents(void **state)
{
    char *parent;

    (void)state;
    check(openmp_region("_Z5relaxv._omp_fn.12", &parent), " [OpenMP region 12]");
    check(parent, "_Z5relaxv");
    check(openmp_region("relax.omp_outlined", &parent), " [OpenMP region]");
    check(parent, "relax");
    check(openmp_region(".omp_outlined..3", &parent), " [OpenMP region 3]");
    assert_null(parent);
}

static void only_the_scoped_name_is_left(void **state)
{
    static const char *const cases[][2] = {
        {"step.isra.0.cold", "step"},
        {"step.part.0.lto_priv.2", "step"},
        {"step.llvm.8273645", "step"},
        {"step.arch_haswell", "step"},
        {"main.work", "main.work"},
        {"puts@plt", "puts@plt"},
        {"_ZNSt6vectorIiSaIiEE9push_backERKi.isra.0", "std::vector::push_back"},
        {"_ZN1n12_GLOBAL__N_11fEv", "n::f"},
        {"_Z4nameB5cxx11v", "name"},
        {"_ZN1nlsIiEEvNS_1AET_", "n::operator<<"},
        {"_ZZ1fiENKUliE_clEi", "f::{lambda#1}::operator()"},
        {"_ZN4core3fmt5write17h0123456789abcdefE", "core::fmt::write"},
    };

    (void)state;
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        check(undecorate(cases[i][0]), cases[i][1]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(fortran_names_of_each_compiler),
        cmocka_unit_test(mpi_names_of_each_binding),
        cmocka_unit_test(regions_name_their_parents),
        cmocka_unit_test(only_the_scoped_name_is_left),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
