/* What is escaped, and what is left alone. */
#include "report/base/escape.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include <cmocka.h>

static const struct {
    const char *raw, *text, *json;
} cases[] = {
    {"", "", "\"\""},
    {"a\"\\b", "a\"\\b", "\"a\\\"\\\\b\""},
    {"é€😀", "é€😀", "\"é€😀\""},
    {"\t\n\x7f", "\\x09\\x0a\\x7f", "\"\\u0009\\u000a\\u007f\""},
    {"\xc2\x9b", "\\xc2\\x9b", "\"\\u009b\""},            /* CSI */
    {"\xc0\xaf", "\\xc0\\xaf", "\"\\\\xc0\\\\xaf\""},     /* too long a form */
    {"\xe2\x82", "\\xe2\\x82", "\"\\\\xe2\\\\x82\""},     /* cut short */
    {"\xed\xa0\x80", "\\xed\\xa0\\x80", NULL},            /* a surrogate */
    {"\xf4\x90\x80\x80z", "\\xf4\\x90\\x80\\x80z", NULL}, /* past the last character */
};

static void text_holds_only_printable_utf8(void **state)
{
    (void)state;
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        char *text = escape_text(cases[i].raw);

        assert_string_equal(text, cases[i].text);
        free(text);
    }
}

static void json_keeps_control_characters_as_escapes(void **state)
{
    (void)state;
    for (size_t i = 0; cases[i].json; i++) {
        char *json;
        size_t size;
        FILE *out = open_memstream(&json, &size);

        print_json_string(out, cases[i].raw);
        assert_int_equal(fclose(out), 0);
        assert_string_equal(json, cases[i].json);
        free(json);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(text_holds_only_printable_utf8),
        cmocka_unit_test(json_keeps_control_characters_as_escapes),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
