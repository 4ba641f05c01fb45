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
