/* Runs a call-heavy script on Duktape (the library), with a native function from the plugin. */
#include <duktape.h>

#include "testsuite/bench/programs/job.h"

static const char script[] =
    "(function (rounds) {\n"
    "  function fib(n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }\n"
    "  function Tree(depth) {\n"
    "    this.name = 'node' + depth;\n"
    "    this.children = depth ? [new Tree(depth - 1), new Tree(depth - 1)] : [];\n"
    "  }\n"
    "  Tree.prototype.weigh = function () {\n"
    "    return this.children.reduce(function (sum, child) { return sum + child.weigh(); },\n"
    "                                checksum(this.name.toUpperCase()));\n"
    "  };\n"
    "  var total = 0;\n"
    "  for (var i = 0; i < rounds; i++)\n"
    "    total += fib(19) + new Tree(9).weigh();\n"
    "  return total;\n"
    "})";

int main(int argc, char **argv)
{
    const long *(*register_natives)(duk_context *) = job_plugin_entry();
    duk_context *context = duk_create_heap_default();
    const long *calls = register_natives(context);
    duk_eval_string(context, script);
    duk_push_number(context, job_size(argc, argv));
    duk_call(context, 1);
    duk_destroy_heap(context);
    job_finish("native_checksum", *calls);
}
