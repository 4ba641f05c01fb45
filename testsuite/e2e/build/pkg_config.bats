#!/usr/bin/env bats
# pkg-config's flags are enough for a link, with LTO too, wherever they stand in it.

load ../../lib/runtime

SOLVER=$PROGRAMS/solver

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    read -ra LIBS < <(PKG_CONFIG_PATH=$LIBDIR/pkgconfig pkg-config --libs gmonx)
    export LD_LIBRARY_PATH=$LIBDIR:$PWD
}

# link_with_flags first|last OUTPUT ARGUMENT...
link_with_flags() {
    if [[ $1 == first ]]; then
        compile "$2" -Wl,--as-needed "${LIBS[@]}" "${@:3}" -lc
    else
        compile "$2" -Wl,--as-needed "${@:3}" "${LIBS[@]}"
    fi
}

lto_is_exact() {
    compile core.o -c -pg -flto -fPIC "$SOLVER/core.c"
    compile equation.o -c -pg -flto -fPIC "$SOLVER/equation.c"
    compile app.o -c -pg -flto "$SOLVER/app.c"
    for place in first last; do
        link_with_flags $place libcore.so -flto -shared core.o
        link_with_flags $place equation.so -flto -shared equation.o
        link_with_flags $place app -flto app.o -L. -lcore
        profile ./app ./equation.so
        solver_is_exact libcore.so equation.so
        # So that it is counted in a host that knows nothing of us.
        contains "$(nm -D equation.so)" @GMONX_1
    done
}

@test "gcc's LTO loses no calls, with the flags first or last" {
    CC=gcc lto_is_exact
}

@test "clang's LTO loses no calls, with the flags first or last" {
    CC="clang -fuse-ld=lld -Qunused-arguments" lto_is_exact
}

@test "neither compiler warns of the flags" {
    compile core.o -c -pg -fPIC "$SOLVER/core.c"
    for compiler in gcc clang; do
        runs $compiler -Wall -Werror -shared -o libcore.so core.o "${LIBS[@]}"
    done
}

@test "the flags link a static program, first or last" {
    compile app.o -c -pg -DEQUATION_IS_LINKED "$SOLVER/app.c"
    compile core.o -c -pg "$SOLVER/core.c"
    compile equation.o -c -pg "$SOLVER/equation.c"
    compile first -static "${LIBS[@]}" {app,core,equation}.o
    compile last -static {app,core,equation}.o "${LIBS[@]}"
    for program in first last; do
        profile ./$program
        solver_is_exact
    done
}

@test "the flags leave --as-needed in force for the libraries after them" {
    link_with_flags first app -x c - -lz <<<'int main(void) { return 0; }'
    run -1 grep libz < <(readelf -d app)
}
