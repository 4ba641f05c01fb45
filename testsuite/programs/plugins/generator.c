/* Runs code that is in no image, as a JIT compiler does. */
#include <gmonx.h>
#include <sys/mman.h>

#include "testsuite/programs/plugins/plugin.h"
#include "testsuite/programs/scenarios.h"

#define CODE_SIZE 4096

static LEAF(callback);

/* Refers to nothing, so that a copy of it works. */
typedef void relay_function(void (*function)(void), long spins);
static UNCOUNTED COUNTED __attribute__((used, section("relay_code"))) void
relay(void (*function)(void), long spins)
{
    for (volatile long i = 0; i < spins; i++)
        ;
    function();
    __asm__ volatile("");
}

extern char __start_relay_code[], __stop_relay_code[];

HELPER char *generate_code(void *address)
{
    char *code = mmap(address, CODE_SIZE, PROT_READ | PROT_WRITE | PROT_EXEC,
                      MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    CHECK(code != MAP_FAILED && (!address || code == address));
    memcpy(code, __start_relay_code, (size_t)(__stop_relay_code - __start_relay_code));
    __builtin___clear_cache(code, code + CODE_SIZE);
    return code;
}

/* PLUGIN ROUNDS [SECONDS]: generated code calls the program, while other code is named. */
SCENARIO(generated_code)
{
    static char named[16];
    void (*fan_out)(void) = FIND(open_plugin(arguments[0], RTLD_NOW), plugin_fan_out);
    relay_function *generated = (relay_function *)generate_code(NULL);
    long calls = 0;

    REPEAT (atol(arguments[1])) {
        CHECK(gmonx_segment_add(named, sizeof named, "named", NULL, 0) == 0);
        generated(callback, 0);
        fan_out();
        CHECK(gmonx_segment_remove(named) == 0);
    }
    FOR_CPU_SECONDS (arguments[2] ? atof(arguments[2]) : 0) {
        generated(callback, 100000);
        calls++;
    }
    printf("%ld\n", calls);
}

/* PLUGIN ADDRESS: the plugin, which is not counted, takes the place of generated code. */
SCENARIO(plugin_after_generated_code)
{
    char *code = generate_code((void *)strtoul(arguments[1], NULL, 0));

    ((relay_function *)code)(callback, 0);
    CHECK(munmap(code, CODE_SIZE) == 0);

    void (*call)(void (*)(void)) = FIND(open_plugin(arguments[0], RTLD_NOW), plugin_call);

    CHECK((size_t)((char *)call - code) < CODE_SIZE);
    call(callback);
}
