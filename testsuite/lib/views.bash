# Profiles for the tests of the views, the exports, the page and the diff.

# scripted FILE: a profile with exactly the figures of the script on standard input.
# See testsuite/tools/scripted_profile.c.
scripted() {
    "$BUILD/tools/scripted_profile" >"$1"
}

# one_thread FILE: the same, for a script of just stacks and arcs.
one_thread() {
    {
        printf 'process -1\nthread main\n'
        cat
    } | scripted "$1"
}

# known_profile FILE: 10 s, with uneven callers, a library, recursion and a cut stack.
known_profile() {
    one_thread "$1" <<'END'
stack 50 main
stack 500 main costly solve@/lib/libsolver.so
stack 100 main costly solve@/lib/libsolver.so copy@/lib/libc.so.6
stack 100 main cheap solve@/lib/libsolver.so
stack 100 main walk
stack 140 main walk walk walk
stack 10 ... lost
arc 1 main costly
arc 1 main cheap
arc 1 costly solve@/lib/libsolver.so
arc 99 cheap solve@/lib/libsolver.so
arc 1 main walk
arc 5000000000 walk walk
arc 7 main idle
END
}

# awkward_profile FILE: 5 s in functions, an image and a thread with names that mean something to
# a page, a terminal or an export.
awkward_profile() {
    scripted "$1" <<'END'
process -1
thread %1b[31m%0a%ff
stack 100 main </script><script>window.broken=1</script><!--
stack 100 main say%22hi%22%27\&amp;<b>
stack 100 main semi;colon%20fn=(7)%201
stack 100 main line%0abreak%0d%1b[2J%07%c2%9b
stack 100 main bad%ff%c0utf8@/lib/<i>%1b%22%0a.so
END
}

# build_app OPTION...: testsuite/programs/views/app.c and its library, in this folder.
build_app() {
    gcc -g -pg -fPIC -shared -o libsolver.so "$PROGRAMS/views/solver.c" "$@"
    # shellcheck disable=SC2016 # $ORIGIN is for the loader
    gcc -g -pg -fno-optimize-sibling-calls -o app "$PROGRAMS/views/app.c" -pthread -L. -lsolver \
        -Wl,-rpath,'$ORIGIN' "$@"
}

# classic_profile FOLDER: the app and its gmon.out from glibc's runtime, which has no stacks.
classic_profile() {
    mkdir -p "$1"
    (cd "$1" && build_app -O2 && ./app)
}

# make_profiles: for setup_file. $KNOWN is the known profile; $REAL and $CLASSIC are folders with
# the app and its gmon.out, from libgmonx and from glibc's runtime.
make_profiles() {
    export KNOWN=$BATS_FILE_TMPDIR/known REAL=$BATS_FILE_TMPDIR/real CLASSIC=$BATS_FILE_TMPDIR/classic
    known_profile "$KNOWN"
    classic_profile "$CLASSIC"
    mkdir "$REAL"
    cd "$REAL" && build_app -O2 "${GMONX[@]}" && ./app
}

# squeezed COMMAND...: the command's output, with runs of blanks as one and none at a line's start.
squeezed() {
    "$@" | sed -E 's/ +/ /g; s/^ //'
    return "${PIPESTATUS[0]}"
}

# is_text FILE: it is valid UTF-8, with no control character but the newline.
is_text() {
    iconv -f UTF-8 -t UTF-8 "$1" >/dev/null || return
    ! LC_ALL=C grep -naP '[\x00-\x09\x0b-\x1f\x7f]|\xc2[\x80-\x9f]' "$1"
}

# on_terminal COLUMNS ARGUMENT...: what gprofx prints on a terminal of that width.
on_terminal() {
    SHELL=/bin/bash TERM=xterm script -qec "stty cols $1 -onlcr; ${GPROFX@Q} ${*:2}" /dev/null </dev/null
}
