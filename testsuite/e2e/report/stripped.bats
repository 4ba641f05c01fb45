#!/usr/bin/env bats
# What is left of a stripped image: .eh_frame, MiniDebugInfo, and its files on a debuginfod server.
# shellcheck disable=SC2016 # jq's variables

load ../../lib/common
load ../../lib/inputs

setup_file() {
    build_fixture
    gcc -D_GNU_SOURCE -fPIC -shared "$INPUTS/loopback.c" -o "$BATS_FILE_TMPDIR/loopback.so"
}

setup() {
    copy_fixture
}

teardown() {
    [[ -z ${server:-} ]] || kill "$server"
}

# frames FILE: "START END" of each function that readelf finds in .eh_frame.
frames() {
    readelf --debug-dump=no-follow-links,frames "$1" |
        sed -n 's/.* FDE .*pc=0*\([0-9a-f]*\)\.\.0*\([0-9a-f]*\)$/\1 \2/p'
}

# nameless FILE SYMBOL: the row of that function, once the file is stripped.
nameless() {
    printf '<%s+%#x>' "$(basename "$1")" "$(address "$1" "$2")"
}

# add_minidebuginfo FILE: as Fedora's packages have it, with the functions that .dynsym lacks.
add_minidebuginfo() {
    comm -13 <(nm -D --defined-only -j "$1" | sort) \
        <(nm "$1" | awk '$2 ~ /[tT]/ { print $3 }' | sort) >kept
    objcopy --only-keep-debug "$1" debug
    objcopy -S --keep-symbols=kept debug mini
    xz -f mini
    objcopy --strip-all --add-section .gnu_debugdata=mini.xz "$1"
}

# serve: starts debuginfod on what is in ./served, and waits until it has read all of that.
serve() {
    local port tries
    port=$(python3 -c 'import socket; s = socket.socket(); s.bind(("127.0.0.1", 0)); print(s.getsockname()[1])')
    LD_PRELOAD=$BATS_FILE_TMPDIR/loopback.so \
        debuginfod -F -d :memory: -p "$port" -t 0 -g 0 served >server.log 2>&1 3>&- &
    server=$!
    export DEBUGINFOD_URLS=http://127.0.0.1:$port DEBUGINFOD_CACHE_PATH=$PWD/cache no_proxy=127.0.0.1
    for ((tries = 0; tries < 600; tries++)); do
        curl -s "$DEBUGINFOD_URLS/metrics" >metrics || :
        grep -q '^thread_work_total{role="traverse"} 1' metrics &&
            grep -q '^thread_work_pending{role="scan"} 0' metrics &&
            grep -q '^thread_busy{role="scan"} 0' metrics && return
        sleep 0.1
    done
    cat server.log
    return 1
}

# publish FILE: moves its debug information to ./served, beside a copy of the rest.
publish() {
    mkdir -p served
    objcopy --only-keep-debug "$1" "served/$(basename "$1").debug"
    strip "$1"
    cp "$1" served
}

@test "a stripped image's functions each have a row, also in a saved profile" {
    local work step mode
    work=$(nameless bin/app work) step=$(nameless bin/app step)
    cp bin/app whole
    for mode in --strip-all --discard-all; do
        strip "$mode" whole -o bin/app
        bin/app
        gprofx --format=profile --output=saved
        report
        calls "$work" 1
        arc "$work" "$step" 10
        holds "fn(\"$step\").kind == \"unknown\""
        rm bin/app
        report saved
        arc "$work" "$step" 10
    done
}

@test "the functions of .eh_frame are readelf's, for each compiler and CPU" {
    local compiler
    for compiler in gcc "clang -fuse-ld=lld" "g++ -x c++ -fpermissive -w" aarch64-linux-gnu-gcc; do
        $compiler -fexceptions -fPIC -shared -fvisibility=hidden "$PROGRAMS/inputs/shape.c" -o whole
        llvm-strip whole -o stripped
        "$BUILD/tools/image_query" symbols stripped | awk '$2 == "F" { print $1 }' | sort >found
        equal "$(frames stripped | cut -d ' ' -f 1 | sort | comm -13 - found)" ""
        equal "$(nm whole | sed -n 's/^0*\([0-9a-f]*\) t .*\(square\|area\|burn\).*/\1/p' | sort | comm -12 - found | wc -l)" 3
    done
}

@test "PostgreSQL's static functions, side by side, each get their own time" {
    local postgres start
    postgres=$(printf '%s\n' /usr/lib/postgresql/*/bin/postgres | tail -n 1)
    objcopy --remove-section=.gnu_debuglink --remove-section=.note.gnu.build-id "$postgres" postgres
    nm -D --defined-only postgres | sed 's/^0*//; s/ .*//' >exported
    # The first run of eleven that the program does not export, after the first one that it does.
    frames postgres | awk '{ printf "%016s %s\n", $1, $1 }' | sort | awk '
        NR == FNR { exported[$1]; next }
        $2 in exported { begun = 1; count = 0; next }
        begun && $2 ~ /0$/ { run[count++] = $2 }
        count == 11 && !done++ { for (i = 0; i < 11; i++) print run[i] }' exported - >starts
    equal "$(wc -l <starts)" 11
    {
        classic_header
        while read -r start; do classic_histogram "0x$start" 100 1; done <starts
    } >gmon.out
    report postgres gmon.out
    equal "$(query '.functions[] | "\(.name) \(.self_seconds)"' | sort)" \
        "$(sed 's/.*/<postgres+0x&> 0.01/' starts | sort)"
}

@test "MiniDebugInfo's names join the exported ones, in a program and in a library" {
    add_minidebuginfo bin/app
    add_minidebuginfo bin/libshape.so
    bin/app
    report bin/app gmon.out
    quiet
    arc work step 10
    arc area@libshape.so square@libshape.so 10
}

@test "a static program's MiniDebugInfo is read, for a classic profile too" {
    gcc -pg -static -w "$INPUTS"/{app,shape}.c -o static 2>/dev/null
    add_minidebuginfo static
    ./static
    report static gmon.out
    arc area square 10
}

@test "MiniDebugInfo that is damaged is named in a warning" {
    echo "not xz" >junk
    objcopy --strip-all --add-section .gnu_debugdata=junk bin/libshape.so
    bin/app
    report
    warned "libshape.so: elfutils finds no symbols in its section .gnu_debugdata"
    calls area 10
}

@test "debuginfod gives names and lines, and the image itself once that is gone" {
    publish bin/libshape.so
    bin/app
    serve
    DEBUGINFOD_URLS='' report
    holds '[fns("square")] == []'
    [[ ! -e cache ]]

    report
    quiet
    arc area square 10
    contains "$(gprofx -Csquare)" "shape.c:9: (square@libshape.so"
    rm bin/libshape.so
    report
    quiet
    arc area square 10
}

@test "record asks no server, and a later report does" {
    publish bin/libshape.so
    serve
    gprofx record -o out -- bin/app
    [[ ! -e cache ]]
    rm bin/libshape.so
    report out
    arc area square 10
}

@test "debuginfod gives what dwz moved to a shared file" {
    build_library bin/libshape.so -O2 "$INPUTS/inlined.c"
    build_library sister.so -O2 "$INPUTS/inlined.c" -DVERSION=1
    local inlined
    inlined=$(objdump -d bin/libshape.so | awk -F: '/\$0x5eed/ { print $1 }')
    mkdir served
    dwz -m served/shared.debug -M /nowhere/shared.debug bin/libshape.so sister.so
    publish bin/libshape.so
    serve
    "$BUILD/tools/image_query" inlined bin/libshape.so <<<"$inlined" | grep ' inner .* outer '
}

@test "a server that has nothing is no error, and one that is down is one warning" {
    mkdir served
    build_library served/other.so -DVERSION=1
    strip bin/app bin/libshape.so
    bin/app
    serve
    report
    run -1 grep -i debuginfod report.err
    kill "$server"
    wait "$server" || :
    server=
    rm -r cache
    report
    equal "$(grep -c 'DEBUGINFOD_URLS failed: Connection refused' report.err)" 1
    calls area 10
}
