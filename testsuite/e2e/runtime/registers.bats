#!/usr/bin/env bats
# Arguments and errno pass through the hook unchanged, on a miss as on a hit.

load ../../lib/runtime

REGISTERS=$PROGRAMS/registers

setup_file() {
    compile "$FIXTURES/driver.o" -c -pg -fPIC "$REGISTERS/driver.c"
}

# cases_pass PLUGIN CASE...: each is called twice in each of three places, by its true caller.
cases_pass() {
    local name arcs=()
    rm -rf profiles && mkdir profiles
    GMONX_OUT=profiles/%p runs ./driver "$@"
    report profiles
    for name in "${@:2}"; do
        [[ $name != nested ]] || name=nested.0
        arcs+=("case_${name%.0} $name 6")
    done
    has_arcs "${arcs[@]}"
}

# all_cases_pass FLAG...: in the executable and in a plugin.
all_cases_pass() {
    local cases=(integers doubles variadic xmm microsoft misaligned realigned error_number)
    [[ $CC == clang ]] || cases+=(nested)
    ! grep -qw avx /proc/cpuinfo || cases+=(ymm)
    ! grep -qw avx512f /proc/cpuinfo || cases+=(zmm)

    library cases.so "$REGISTERS/cases.c" "$@"
    program driver "$FIXTURES/driver.o"
    cases_pass ./cases.so "${cases[@]}"
    program driver "$FIXTURES/driver.o" "$REGISTERS/cases.c" -rdynamic "$@"
    cases_pass "" "${cases[@]}"
}

@test "every register class survives gcc's mcount" {
    CC=gcc all_cases_pass
}

@test "every register class survives gcc's __fentry__, after an endbr64" {
    CC=gcc all_cases_pass -mfentry -fcf-protection
}

@test "every register class survives clang's mcount" {
    CC=clang all_cases_pass
}

@test "every register class survives clang's __fentry__, without frame pointers" {
    CC=clang all_cases_pass -mfentry -fomit-frame-pointer
}

@test "r10 survives the first call of the hook, which goes through a lazy PLT" {
    program driver "$REGISTERS"/{driver,cases}.c -rdynamic -fno-pie -no-pie -Wl,-z,lazy
    cases_pass "" realigned
    cases_pass "" nested
}

# as_gcc_15 OUTPUT SOURCE FLAG...: PIC that calls the hook through the PLT, whichever gcc this is.
as_gcc_15() {
    compile plt.s -S -pg -fPIC "${@:2}"
    sed -i -E 's/\*(mcount|__fentry__)@GOTPCREL\(%rip\)/\1@PLT/' plt.s
    grep -qE 'call\s+(mcount|__fentry__)(@PLT)?$' plt.s
    compile "$1" -c plt.s
}

# lazy_image OUTPUT FLAG...: its constructor makes the first call of the hook, and checks the result.
lazy_image() {
    as_gcc_15 first.o "$REGISTERS/first_call.c" -mno-fentry "${@:2}"
    compile "$1" -shared first.o -Wl,-z,lazy
}

@test "r10 survives lazy binding in an executable, a library and a plugin, counting or paused" {
    lazy_image libfirst.so
    cp libfirst.so plugin.so
    cp libfirst.so paused.so
    program host "$REGISTERS/lazy_host.c" first.o -Wl,-z,lazy,--no-as-needed "$PWD/libfirst.so"
    profile ./host ./plugin.so ./plugin.so pause ./paused.so
    calls realigned@host 2
    calls realigned@libfirst.so 2
    calls realigned@plugin.so 4
}

@test "r10 survives lazy binding however the prologue saves it" {
    program host "$REGISTERS/lazy_host.c"
    for flags in -O0 -Os -mtune=k8 -DMANY_REGISTERS '-DMANY_REGISTERS -mtune=k8' \
        '-DROOM=100000 -fstack-clash-protection' '-DABI=ms_abi' '-DABI=ms_abi -mtune=k8'; do
        # shellcheck disable=SC2086
        lazy_image plugin.so $flags
        profile ./host ./plugin.so
        calls realigned 2
    done
}

@test "r10 survives lazy binding in a program linked without us, and in a second copy's plugin" {
    lazy_image plugin.so
    compile host "$REGISTERS/lazy_host.c" first.o -pg -Wl,-z,lazy
    runs env LD_PRELOAD="$LIBDIR/libgmonx.so" LD_AUDIT="$AUDIT_HOOK" ./host ./plugin.so
    report gmon.out
    calls realigned@plugin.so 2

    compile plugin.so -shared first.o -Wl,-z,lazy "${GMONX[@]}"
    compile host "$REGISTERS/lazy_host.c" -pg -DMODE=RTLD_DEEPBIND "$ARCHIVE"
    profile ./host ./plugin.so pause ./plugin.so
    calls realigned@plugin.so 2
}

@test "every register class survives lazy binding from PIC" {
    as_gcc_15 cases.o "$REGISTERS/cases.c"
    compile cases.so -shared cases.o -Wl,-z,lazy
    program driver "$FIXTURES/driver.o"
    cases_pass ./cases.so realigned nested integers doubles variadic xmm microsoft misaligned
}

@test "a nested function has its true caller under -mfentry at a fixed address" {
    program driver "$REGISTERS"/{driver,cases}.c -rdynamic -fno-pie -no-pie -mfentry
    cases_pass "" nested
}

@test "the large code model works" {
    program driver "$REGISTERS"/{driver,cases}.c -rdynamic -mcmodel=large
    cases_pass "" integers doubles variadic error_number
}

@test "a program with target_clones starts, static or not" {
    for build in static_program program; do
        $build app "$REGISTERS/clones.c"
        profile ./app
        calls leaf 1000
    done
}
