#!/usr/bin/env bats
# Every way to link gives one profile with the same counts.

load ../../lib/runtime

SOLVER=$PROGRAMS/solver
LINKERS=(bfd gold lld mold)

setup_file() {
    cd "$FIXTURES" || return
    build_solver
    compile core.o -c -pg -fPIC "$SOLVER/core.c"
    compile equation.o -c -pg -fPIC "$SOLVER/equation.c"
    compile app.o -c -pg "$SOLVER/app.c"
    compile app_fixed.o -c -pg -fno-pie "$SOLVER/app.c"
    compile app_whole.o -c -pg -DEQUATION_IS_LINKED "$SOLVER/app.c"
    ar rcs libparts.a core.o equation.o
}

CORE=(-L"$FIXTURES" -lcore "-Wl,-rpath,$FIXTURES")
WHOLE=("$FIXTURES/app_whole.o" "$FIXTURES/libparts.a")

# split_is_exact [VARIABLE=VALUE...]: ./app, with the shared library and the plugin.
split_is_exact() {
    runs env "$@" ./app "${PLUGIN:-$FIXTURES/equation.so}"
    equal "$(echo gmon.out*)" gmon.out
    report ./app gmon.out
    equal "$(<report.err)" ""
    solver_is_exact libcore.so equation.so
}

whole_is_exact() {
    profile ./app
    solver_is_exact
}

@test "-lgmonx in a position-independent executable, with each linker" {
    for linker in "${LINKERS[@]}"; do
        program app "$FIXTURES/app.o" "${CORE[@]}" -pie -fuse-ld="$linker"
        split_is_exact
    done
}

@test "-lgmonx at a fixed address, with each linker" {
    for linker in "${LINKERS[@]}"; do
        program app "$FIXTURES/app_fixed.o" "${CORE[@]}" -no-pie -fuse-ld="$linker"
        split_is_exact
    done
}

@test "-static, with each linker" {
    for linker in "${LINKERS[@]}"; do
        compile app -pg -static "${WHOLE[@]}" -L"$LIBDIR" -lgmonx -fuse-ld="$linker"
        whole_is_exact
    done
}

@test "-static with -mfentry, with each linker" {
    for source in app core equation; do
        compile $source.o -c -pg -mfentry -DEQUATION_IS_LINKED "$SOLVER/$source.c"
    done
    for linker in "${LINKERS[@]}"; do
        static_program app {app,core,equation}.o -fuse-ld="$linker"
        whole_is_exact
    done
}

@test "-static-pie, with the linkers that have it" {
    for linker in bfd lld; do
        compile app -pg -static-pie "${WHOLE[@]}" -L"$LIBDIR" -lgmonx -fuse-ld="$linker"
        whole_is_exact
    done
}

@test "the archive in a dynamic executable, with each linker, with the audit hook and without" {
    for linker in "${LINKERS[@]}"; do
        compile app -pg "$FIXTURES/app.o" "${CORE[@]}" "$ARCHIVE" -fuse-ld="$linker"
        split_is_exact
        split_is_exact LD_AUDIT="$AUDIT_HOOK"
    done
}

@test "the archive in an executable whose only instrumented shared object is a plugin" {
    compile app -pg "$FIXTURES"/{app,core}.o "$ARCHIVE" -Wl,--export-dynamic-symbol=coefficient
    profile ./app "$FIXTURES/equation.so"
    solver_is_exact app equation.so
}

@test "static and shared libraries mixed" {
    ar rcs libequation.a "$FIXTURES/equation.o"
    program app "$FIXTURES/app_whole.o" libequation.a "${CORE[@]}"
    profile ./app
    solver_is_exact libcore.so app
}

@test "the archive in the executable and the shared runtime in a plugin" {
    library equation.so "$FIXTURES/equation.o" "${GMONX[@]}"
    for linker in "${LINKERS[@]}"; do
        compile app -pg "$FIXTURES/app.o" "${CORE[@]}" "$ARCHIVE" -fuse-ld="$linker"
        PLUGIN=./equation.so split_is_exact
    done
}

@test "the archive in the executable and the shared runtime preloaded" {
    compile app -pg "$FIXTURES/app.o" "${CORE[@]}" "$ARCHIVE"
    split_is_exact LD_PRELOAD="$LIBDIR/libgmonx.so"
}

@test "LD_PRELOAD on a program built for glibc's runtime" {
    compile app -pg "$FIXTURES/app.o" "${CORE[@]}"
    split_is_exact LD_PRELOAD="$LIBDIR/libgmonx.so"
    split_is_exact LD_PRELOAD="$LIBDIR/libgmonx.so" LD_AUDIT="$AUDIT_HOOK"
}

@test "-pg at compile time only: shared, archive and static" {
    compile app "$FIXTURES/app.o" "${CORE[@]}" "${GMONX[@]}"
    split_is_exact
    compile app "$FIXTURES/app.o" "${CORE[@]}" "$ARCHIVE"
    split_is_exact
    compile app -static "${WHOLE[@]}" "$ARCHIVE"
    whole_is_exact
}

@test "the audit hook attached at link time" {
    program app "$FIXTURES/app.o" "${CORE[@]}" -Wl,--audit,"$AUDIT_HOOK"
    split_is_exact
}

@test "the audit hook leaves a program without the runtime alone" {
    runs env LD_AUDIT="$AUDIT_HOOK" /bin/sh -c 'exit 0'
    equal "$(files)" ""
}

@test "unused sections dropped, symbols bound at once, and no build ID" {
    flags=("-Wl,--gc-sections,-z,now,--build-id=none")
    compile app -pg "$FIXTURES/app.o" "${CORE[@]}" "$ARCHIVE" "${flags[@]}"
    split_is_exact
    static_program app "${WHOLE[@]}" "${flags[@]}"
    whole_is_exact
}

@test "a library that starts before libc does not make the runtime deaf to its variables" {
    echo 'int early(void) { return 0; }' >early.c
    echo 'int early(void); int middle(void) { return early(); }' >middle.c
    echo 'int middle(void); int main(void) { return middle(); }' >main.c
    compile libearly.so -fPIC -shared -nodefaultlibs -Wl,--as-needed early.c
    compile libmiddle.so -fPIC -shared -nodefaultlibs -Wl,--as-needed middle.c "$PWD/libearly.so"
    program app main.c "$PWD/libmiddle.so"
    GMONX_OUT=%e.profile runs ./app
    report app.profile
    calls main 1
}

@test "a program started through the dynamic loader is still the executable" {
    loader=$(readelf -l "$FIXTURES/app" | sed -n 's/.*interpreter: \(.*\)]/\1/p')
    runs "$loader" "$FIXTURES/app" "$FIXTURES/equation.so"
    report "$FIXTURES/app" gmon.out
    solver_is_exact libcore.so equation.so
}

# mold 2 leaves out the endbr64 with which mold 1 opens a stub.
drop_landing_pad() {
    local start offset
    read -r start offset < <(readelf -SW app | sed -n 's/.* \.plt  *PROGBITS  *\(\w*\) \(\w*\) .*/\1 \2/p')
    # shellcheck disable=SC2016
    OFFSET=$((0x$(nm app | sed -n 's/ t nothing\$plt$//p') - 0x$start + 0x$offset)) perl -0777 -pi -e '
        substr($_, $ENV{OFFSET}, 16) =~
            s/^\xf3\x0f\x1e\xfa(.{8})(.{4})/$1 . pack("l", unpack("l", $2) + 4) . "\xcc" x 4/se' app
}

@test "mold's stubs are named as other linkers' are, and samples in them keep their caller" {
    compile libnothing.so -DLIBRARY -fPIC -shared "$PROGRAMS/stacks/through_stub.c"
    program app "$PROGRAMS/stacks/through_stub.c" "$PWD/libnothing.so" -fuse-ld=mold
    for change in true drop_landing_pad; do
        $change
        profile ./app
        # shellcheck disable=SC2016
        holds '.sampled_seconds as $all | fn("caller").total_seconds > 0.97 * $all'
        strip -o stripped app
        for file in app stripped; do
            "$BUILD/tools/image_query" symbols $file >listed
            equal "$(grep -c -e nothing -e 'plt.*got' listed) $(grep -c ' P nothing@plt$' listed)" "1 1"
        done
    done
    contains "$(objdump -d -j .plt app | grep -A1 '<nothing[$@]plt>:')" "41 bb"
}
