/* A native function for scripts, which calls back into the interpreter. */
#include <duktape.h>

static long calls;

static duk_ret_t native_checksum(duk_context *context)
{
    duk_uint_t sum = 0;
    for (duk_size_t i = duk_get_length(context, 0); i-- > 0;)
        sum = sum * 31 + duk_char_code_at(context, 0, i);
    duk_push_uint(context, sum);
    calls++;
    return 1;
}

/* Defines checksum(text), and gives the count of its calls. */
const long *plugin_entry(duk_context *context)
{
    duk_push_c_function(context, native_checksum, 1);
    duk_put_global_string(context, "checksum");
    return &calls;
}
