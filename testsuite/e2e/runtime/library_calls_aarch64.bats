#!/usr/bin/env bats
# GMONX_LIBRARY_CALLS on aarch64, under qemu-user.

load ../../lib/imports
load ../../lib/aarch64

# The emulator's vfork is a fork, and may be slow enough for the child to get a profile of its own.
profile() {
    runs "$@" && report "$1" gmon.out && equal "$(grep -v 'of this run w.* left out' report.err)" ""
}

setup_file() {
    build_runtime
    service "$FIXTURES/libservice.so"
}

setup() {
    cd "$BATS_TEST_TMPDIR" && cp "$FIXTURES/libservice.so" .
}

@test "calls are exact in 4 threads, however they are bound" {
    for flags in -Wl,-z,lazy '-Wl,-z,now -mbranch-protection=standard' '-fPIC -fno-plt' \
        '-fPIC -fno-plt -O0' '-fno-pie -no-pie'; do
        read -ra flags <<<"$flags"
        client "${flags[@]}"
        threads_are_exact
        ifuncs_are_exact
    done
}

@test "a callee built with -pg is counted once" {
    for flag in -fplt -fno-plt; do
        service libservice.so -pg "$flag"
        client -pg "$flag"
        threads_are_exact
        calls shared_inside 432
    done
}

@test "pointers, arguments, setjmp, vfork, dlopen, dlsym and tail calls behave as before" {
    for flag in -fplt -fno-plt; do
        client -DTAKES_ADDRESSES -fPIC -foptimize-sibling-calls "$flag"
        profile ./client pointers
        calls plain 300
        scenarios_pass
        profile ./client tail_calls
        arc jumps_to_library plain 9
    done
}

@test "an address that is kept on the stack, or loaded further on, is followed to its call" {
    client
    compile kept.so -fPIC -shared "$IMPORTS/kept.c" -L. -lservice -Wl,-z,now
    profile ./client plugins 3 now ./kept.so
    has_arcs 'keeps_addresses '{plain,calls_inside,shared_inside}' 3'
}

@test "scalable vectors pass through a counted call" {
    compile libvectors.so -fPIC -shared -DLIBRARY -march=armv8.2-a+sve "$IMPORTS/vectors.c"
    compile app -march=armv8.2-a+sve "$IMPORTS/vectors.c" -L. -lvectors "-Wl,-rpath,$PWD" \
        -Wl,--no-as-needed -L"$LIBDIR" "-Wl,-rpath,$LIBDIR" -lgmonx
    QEMU_CPU=max,sve-default-vector-length=64 profile ./app
    calls sum_lanes 2
    client
    QEMU_CPU=cortex-a72 profile ./client arguments_pass
    calls weigh 2
}

@test "plugins that take turns are counted, and stacks are whole" {
    client
    plugin alpha.so service
    plugin beta.so service -fno-plt
    plugins_are_exact 5 lazy
    # glibc's unwind table for lazy binding is wrong on this CPU.
    LD_BIND_NOW=1 profile ./client busy
    calls plain "$(<stdout)"
    busy_stacks_are_whole
    holds '[.images[] | select(.kind == "anonymous")] == []'
}
