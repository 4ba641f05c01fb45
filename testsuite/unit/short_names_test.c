/* Short C++ names: what is left out, and what comes back to keep two functions apart. */
#include "report/base/array.h"
#include "report/code/distinct.h"
#include "report/code/short_names.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

struct naming {
    const char *symbol, *name;
};

static void check(const struct naming *namings, size_t count)
{
    const char **symbols = XNEWVEC(const char *, count);

    for (size_t i = 0; i < count; i++)
        symbols[i] = namings[i].symbol;

    char **names = shorten_names(symbols, count);
    for (size_t i = 0; i < count; i++) {
        if (namings[i].name)
            assert_string_equal(names[i], namings[i].name);
        else
            assert_null(names[i]);
    }
    free_names(names, count);
    free(symbols);
}

#define CHECK(...)                                                                                 \
    check((struct naming[]){__VA_ARGS__}, ARRAY_SIZE(((struct naming[]){__VA_ARGS__})))

static void a_name_keeps_only_its_innermost_scope(void **state)
{
    (void)state;
    CHECK({"_ZNSt6vectorIiSaIiEE9push_backERKi", "vector::push_back"},
          {"_ZNSt6vectorIiSaIiEED2Ev", "vector::~vector"}, {"_ZSt4sortIPiEvT_S1_", "std::sort"},
          {"_ZN1a1b4nameB5cxx11Ev", "b::name"}, {"_ZN1a1b1fEi.isra.0", "b::f.isra.0"},
          {"_ZN1a1b1gEi@plt", "b::g@plt"});
}

static void operators_and_lambdas_stay_whole(void **state)
{
    (void)state;
    CHECK({"_ZNK1AIiEltERKS0_", "A::operator<"}, {"_ZN1AIiEclEv", "A::operator()"},
          {"_ZNK1AcvbEv", "A::operator bool"},
          {"_ZZ4mainENKUliE_clEi", "main::{lambda#1}::operator()"});
}

static void overloads_get_their_parameters_back(void **state)
{
    (void)state;
    CHECK({"_ZN1n1A1fEi", "A::f(int)"}, {"_ZNK1n1A1fEi", "A::f(int) const"},
          {"_ZN1n1A1fERKSt6vectorIiSaIiEE", "A::f(vector const&)"},
          {"_ZN1n1A1fEPFviE", "A::f(void (*)(int))"}, {"_ZN1n1A1gEi", "A::g"});
}

static void instances_get_as_many_arguments_back_as_they_need(void **state)
{
    (void)state;
    CHECK({"_Z1fIiEvT_", "f(int)"}, {"_Z1fIdEvT_", "f(double)"}, {"_Z1gILi1EEvv", "g<1>()"},
          {"_Z1gILi2EEvv", "g<2>()"}, {"_Z1hI1AIiEEvv", "h<A<int>>()"},
          {"_Z1hI1AIdEEvv", "h<A<double>>()"});
}

static void packs_and_forwarded_references_are_spelled_out(void **state)
{
    (void)state;
    CHECK({"_Z1fIJRidEEviDpOT_", "f(int, int&, double)"}, {"_Z1fIJEEviDpOT_", "f(int)"},
          {"_Z1gIRiEvOT_", "g(int&)"}, {"_Z1gIiEvOT_", "g(int&&)"});
}

static void a_signature_with_enable_if_is_no_obstacle(void **state)
{
    (void)state;
    CHECK({"_ZN1n3addIiEENSt9enable_ifIXsr3std9is_signedIT_EE5valueES2_E4typeES2_", "n::add"});
}

static void namesakes_get_their_namespaces_back(void **state)
{
    (void)state;
    CHECK({"_ZN1a1X1fEv", "a::X::f()"}, {"_ZN1b1X1fEv", "b::X::f()"});
}

static void symbols_that_demangle_alike_stay_short(void **state)
{
    (void)state;
    CHECK({"_ZN1AC1Ei", "A::A"}, {"_ZN1AC2Ei", "A::A"});
}

static void other_symbols_are_left_alone(void **state)
{
    (void)state;
    CHECK({"main", NULL}, {NULL, NULL}, {"_Z", NULL}, {"_Z99short", NULL},
          {"_ZN4core3fmt5write17h0123456789abcdefE", NULL});
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_name_keeps_only_its_innermost_scope),
        cmocka_unit_test(operators_and_lambdas_stay_whole),
        cmocka_unit_test(overloads_get_their_parameters_back),
        cmocka_unit_test(instances_get_as_many_arguments_back_as_they_need),
        cmocka_unit_test(packs_and_forwarded_references_are_spelled_out),
        cmocka_unit_test(a_signature_with_enable_if_is_no_obstacle),
        cmocka_unit_test(namesakes_get_their_namespaces_back),
        cmocka_unit_test(symbols_that_demangle_alike_stay_short),
        cmocka_unit_test(other_symbols_are_left_alone),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
