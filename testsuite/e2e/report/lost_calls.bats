#!/usr/bin/env bats
# Calls that a build lost are reported with their remedy, and an image that was not called is not.

load ../../lib/common
load ../../lib/inputs

setup() {
    cd "$BATS_TEST_TMPDIR" && mkdir bin
}

# lto_library COMPILE-FLAG LINK-FLAG...
lto_library() {
    gcc -O1 -pg -flto -fPIC "$1" -c "$INPUTS/shape.c"
    gcc -O1 -flto -shared shape.o -o bin/libshape.so "${@:2}"
}

@test "a library linked with -flto and without -pg is reported, sampled or not, and -pg mends it" {
    lto_library -g
    build_app bin/app "${GMONX[@]}"
    local step
    for step in burn work; do
        bin/app "$step"
        report
        warned "libshape.so: its calls were not counted: it was compiled with -pg and -flto, but linked without -pg; add -pg to its link line"
    done
    lto_library -g -pg
    bin/app
    report
    quiet
    calls area 10
}

@test "without debug information, a library that names the runtime and never calls it is reported" {
    lto_library -g0 -Wl,--no-as-needed "${GMONX[@]}"
    build_app bin/app "${GMONX[@]}"
    bin/app burn
    report
    warned "libshape.so: its calls were not counted: it is linked with libgmonx, but has no call of mcount"
}

@test "a library or a program that is only timed gets no warning" {
    gcc -g -O1 -flto -fPIC -shared "$INPUTS/shape.c" -o bin/libshape.so
    build_app bin/app "${GMONX[@]}"
    bin/app burn
    report
    quiet
    gcc -g "$INPUTS"/{app,shape}.c -o timed -Wl,--no-as-needed "${GMONX[@]}"
    ./timed burn
    report
    quiet
}

@test "where libc comes before the runtime, both profiles say so, and the other order mends it" {
    build_library bin/libshape.so "${GMONX[@]}"
    local linking
    for linking in --as-needed --no-as-needed; do
        build_app bin/app "-Wl,$linking" -lc "${GMONX[@]}"
        bin/app burn
        report bin/app gmon.out
        warned "gmon.out: this profile is from glibc's runtime, which leaves libraries out"
        warned "put -lgmonx on its link line, before any -lc"
        report gmon.out.*
        warned "bin/app: built with -pg, but no calls were counted, though its code ran"
        warned "put -lgmonx on its link line, before any -lc"
        rm gmon.out*
    done
    build_app bin/app "${GMONX[@]}" -lc
    bin/app
    report
    quiet
    arc step area 10
}

@test "glibc's profile says how many calls went to libraries" {
    build_library bin/libshape.so
    build_app bin/app
    bin/app
    report bin/app gmon.out
    warned "10 calls went outside bin/app"
}

@test "a plugin that is never called is not blamed, though its start-up code is sampled" {
    echo '#include <time.h>
        void unused(void) {}
        __attribute__((constructor, no_instrument_function)) static void begin(void) {
            for (clock_t end = clock() + CLOCKS_PER_SEC / 10; clock() < end;)
                for (volatile int i = 0; i < 1000000; i++) continue; }' |
        gcc -x c - -pg -fPIC -shared -o plugin.so "${GMONX[@]}"
    echo '#include <dlfcn.h>
        int main(void) { return !dlopen("./plugin.so", RTLD_NOW); }' | gcc -x c - -pg -o host "${GMONX[@]}"
    ./host
    report
    holds 'fn("begin").self_seconds > 0.05'
    quiet
}
