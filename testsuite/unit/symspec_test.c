/* How symspecs are taken apart, by our rules and by GNU's. */
#include "compat/gprof/quirks.h"
#include "report/code/symspec.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>

#include <cmocka.h>

/* `expected` is "file|function|line|image". */
static void check(const struct policy *policy, const char *text, const char *expected)
{
    struct symspec spec = (policy == &gnu_policy ? gnu_parse_symspec : symspec_parse)(text);
    char parts[200];

    snprintf(parts, sizeof parts, "%s|%s|%u|%s", spec.file ?: "", spec.function ?: "", spec.line,
             spec.image ?: "");
    symspec_free(&spec);
    assert_string_equal(parts, expected);
}

static void gprofs_forms_mean_the_same_under_both_policies(void **state)
{
    static const char *const cases[][2] = {
        {"", "||0|"},
        {"main", "|main|0|"},
        {"a.c", "a.c||0|"},
        {"12", "||12|"},
        {"a.c:main", "a.c|main|0|"},
        {"a.c:12", "a.c||12|"},
        {"Makefile:", "Makefile||0|"},
        {":f.constprop.0", "|f.constprop.0|0|"},
    };

    (void)state;
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        check(&mended_policy, cases[i][0], cases[i][1]);
        check(&gnu_policy, cases[i][0], cases[i][1]);
    }
}

static void an_image_follows_the_at_sign_but_a_stub_keeps_its_own(void **state)
{
    (void)state;
    check(&mended_policy, "solve@libcore.so", "|solve|0|libcore.so");
    check(&mended_policy, "@libcore.so", "||0|libcore.so");
    check(&mended_policy, "a.c:12@lib/libcore.so", "a.c||12|lib/libcore.so");
    check(&mended_policy, "puts@plt", "|puts@plt|0|");
    check(&mended_policy, "puts@plt@libcore.so", "|puts@plt|0|libcore.so");
}

static void cxx_names_are_split_only_by_gnu(void **state)
{
    (void)state;
    check(&mended_policy, "n::f(int)", "|n::f(int)|0|");
    check(&mended_policy, "a.cc:n::f", "a.cc|n::f|0|");
    check(&mended_policy, "name[abi:cxx11]()", "|name[abi:cxx11]()|0|");
    check(&gnu_policy, "n::f(int)", "n:|f(int)|0|");
    assert_null(mended_policy.arc_slash("n::operator/(int)"));
    assert_string_equal(mended_policy.arc_slash("operator//callee"), "/callee");
    assert_string_equal(mended_policy.arc_slash("cooperator/callee"), "/callee");
    assert_string_equal(gnu_policy.arc_slash("operator/(int)"), "/(int)");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(gprofs_forms_mean_the_same_under_both_policies),
        cmocka_unit_test(an_image_follows_the_at_sign_but_a_stub_keeps_its_own),
        cmocka_unit_test(cxx_names_are_split_only_by_gnu),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
