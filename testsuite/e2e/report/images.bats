#!/usr/bin/env bats
# Finding an image's file and its symbols: stripped, moved, changed or gone.

load ../../lib/common
load ../../lib/inputs

setup_file() {
    build_fixture
}

setup() {
    copy_fixture
}

build_id() {
    readelf -n "$1" | awk '/Build ID/ { print $3 }'
}

LINE_SECTIONS=(.debug_{info,abbrev,line,str,line_str})

# build_compressed_library METHOD: objcopy compresses only the sections that shrink, so the library
# gets enough code for each of them to, wherever it is built.
build_compressed_library() {
    local i section
    for i in {1..100}; do
        printf '#line 1 "filler_file_%d.c"\nint filler_%d(int x) { return x + 1; }\n' "$i" "$i"
    done >filler.c
    build_library bin/libshape.so -gdwarf-5 filler.c
    objcopy "--compress-debug-sections=$1" bin/libshape.so
    for section in "${LINE_SECTIONS[@]}"; do
        readelf -SW bin/libshape.so | grep -E " \\$section +PROGBITS .* [A-Z]*C "
    done
}

library_is_one_row() {
    # shellcheck disable=SC2016 # jq's variable
    holds 'image("libshape.so") as $image | [.functions[] | select(.image == $image.id)]
        | length == 1 and .[0].self_seconds > 0.05 and (.[0].name | contains("libshape.so"))'
}

@test "a stripped executable does not hide its library's and its plugin's names" {
    strip bin/app
    build_library plugin.so -DVERSION=1
    bin/app ./plugin.so
    report bin/app gmon.out
    calls square@libshape.so 10
    calls square@plugin.so 1
    holds '[fns("step")] == []'
    warned "bin/app is stripped"
}

@test "a stripped library keeps its exported names, and gives its other code to none of them" {
    strip bin/libshape.so
    bin/app
    report gmon.out
    calls area@libshape.so 10
    holds '[fns("square")] == []'
    holds '[.functions[] | select(.name | startswith("<libshape.so")) | .calls | values] == [10]'
}

@test "a debug file is found by its link, and refused if it is another build's" {
    local flag
    for flag in --build-id --build-id=none; do
        build_library bin/libshape.so "-Wl,$flag"
        objcopy --only-keep-debug bin/libshape.so bin/shape.debug
        objcopy --strip-all --add-gnu-debuglink=bin/shape.debug bin/libshape.so
        bin/app
        report gmon.out
        quiet
        calls square@libshape.so 10

        build_library bin/shape.debug "-Wl,$flag" -DVERSION=1
        report gmon.out
        holds '[fns("square")] == []'
    done
}

@test "a debug file is found by build ID, under --sysroot or on --search-path" {
    local id
    id=$(build_id bin/libshape.so)
    mkdir -p "root/usr/lib/debug/.build-id/${id:0:2}"
    objcopy --only-keep-debug bin/libshape.so "root/usr/lib/debug/.build-id/${id:0:2}/${id:2}.debug"
    strip bin/libshape.so
    bin/app
    report --sysroot=root gmon.out
    calls square@libshape.so 10
    rm bin/libshape.so
    report --search-path=root/usr/lib/debug gmon.out
    quiet
    calls square@libshape.so 10
}

@test "a missing library is named in a warning and keeps its time as one row" {
    bin/app burn
    rm bin/libshape.so
    report bin/app gmon.out
    warned "libshape.so is missing"
    library_is_one_row
    calls step 10
}

@test "a rebuilt library is named in a warning, and its new symbols are not used" {
    bin/app burn
    build_library bin/libshape.so -DVERSION=1
    report bin/app gmon.out
    warned "libshape.so has changed since the run (its build ID differs)"
    library_is_one_row
}

@test "an image is called missing or changed only if it is" {
    bin/app burn
    mkdir others
    build_library others/libshape.so -DVERSION=1
    echo text >bin/libshape.so
    report gmon.out
    warned "libshape.so cannot be used (not in executable format"
    rm bin/libshape.so
    report --search-path=others gmon.out
    warned "libshape.so is missing (No such file or directory), and others/libshape.so is another build"
}

@test "another host's file at the same path is not said to have changed" {
    unshare --map-root-user --uts true || skip "the kernel does not allow user namespaces"
    unshare --map-root-user --uts sh -c 'hostname elsewhere && bin/app burn'
    build_library bin/libshape.so -DVERSION=1
    report gmon.out
    warned "libshape.so is not the file that ran on elsewhere (its build ID differs)"
}

@test "without a build ID, a new modification time means a new build" {
    build_library bin/libshape.so -Wl,--build-id=none
    bin/app burn
    report gmon.out
    quiet
    touch -d tomorrow bin/libshape.so
    report gmon.out
    warned "libshape.so has changed"
    library_is_one_row

    mkdir copies
    cp bin/libshape.so copies
    report --search-path=copies gmon.out
    warned "by its name and size alone"
    calls square 10
}

@test "a rebuilt executable gets the same warning, and no error" {
    bin/app
    build_app bin/app -O1 "${GMONX[@]}"
    report bin/app gmon.out
    warned "bin/app has changed"
    holds '[fns("step")] == []'
    calls area@libshape.so 10
}

@test "a moved executable is the right one, and its libraries are looked for beside it" {
    bin/app
    mv bin "moved ü"
    mv "moved ü/app" "moved ü/renamed"
    report "moved ü/renamed" gmon.out
    quiet
    arc step area 10
}

@test "a stripped copy of the executable is the right one, and the original lends its names" {
    bin/app
    strip -o copy bin/app
    report copy gmon.out
    quiet
    calls step 10
}

@test "--sysroot finds a run's images where the paths now hold other builds" {
    bin/app
    mkdir -p "root$PWD"
    cp -r bin "root$PWD"
    build_library bin/libshape.so -DVERSION=1
    rm bin/app
    report --sysroot=root gmon.out
    quiet
    arc step area 10
}

@test "--search-path goes by build ID, past a namesake and on to a renamed file" {
    bin/app
    mkdir -p first second/deep
    mv bin/app first
    mv bin/libshape.so second/deep/renamed
    build_library first/libshape.so -Dsquare=impostor
    report --search-path=first:second gmon.out
    quiet
    calls step 10
    calls square@libshape.so 10
    report --search-path=mistyped gmon.out
    warned "--search-path: mistyped: No such file or directory"
}

@test "a -S table reads the same with CRLF, blank lines, a byte-order mark or no last newline" {
    bin/app
    nm -n bin/app | sed 's/ step$/ renamed/' >plain
    sed 's/$/\r\n/' plain >spaced
    { printf '\357\273\277' && grep renamed plain && grep -v renamed plain | head -c -1; } >marked
    nm -S bin/app | sed 's/ step$/ renamed/' >sized
    local table
    for table in plain spaced marked sized; do
        report -S "$table" bin/app gmon.out
        quiet
        arc work renamed 10
    done
}

@test "a -S table's bad lines are counted, and one without symbols is an error" {
    bin/app
    { nm bin/app && echo "not a symbol"; } >table
    report -S table bin/app gmon.out
    warned "table:$(wc -l <table): skipped 1 line"
    refused "app.c: has no symbols" -S "$INPUTS/app.c" bin/app gmon.out
    refused "nothing: No such file or directory" -S nothing bin/app gmon.out
}

@test "a library's lines reach the reports for DWARF 4 and 5, gcc and clang, compressed or separate" {
    local compiler version form loop
    loop=$(grep -n 'volatile int i' "$INPUTS/shape.c" | cut -d: -f1)
    for compiler in gcc clang; do
        for version in 4 5; do
            "$compiler" "-gdwarf-$version" -pg -fPIC -shared "$INPUTS"/{inlined,shape}.c -o plain
            objcopy --compress-debug-sections=zlib plain compressed
            objcopy --only-keep-debug compressed bin/shape.debug
            objcopy --strip-all --add-gnu-debuglink=bin/shape.debug plain separate
            cp plain bin/libshape.so
            bin/app burn
            for form in plain compressed separate; do
                cp "$form" bin/libshape.so
                contains "$(gprofx -Csquare)" "$INPUTS/shape.c:9: (square@libshape.so:"
                contains "$(gprofx -Asquare)" $'square(int side)\n          10 -> {'
                gprofx --view=line | grep -E " shape.c:$loop +burn@libshape.so"
            done
        done
    done
}

@test "lines compressed with zstd are read, or a warning says what that needs" {
    local expected=(-e "shape.c:9: (square" -e "reading zstd needs elfutils 0.189")
    # Some of the small library's sections stay plain; which ones depends on the paths in them.
    objcopy --compress-debug-sections=zstd bin/libshape.so
    bin/app
    gprofx -Csquare 2>&1 | grep "${expected[@]}"
    build_compressed_library zstd
    bin/app
    gprofx -Csquare 2>&1 | grep "${expected[@]}"
}

@test "a compressed section that is damaged is named in a warning, and the calls are still shown" {
    local section offset
    build_compressed_library zlib
    cp bin/libshape.so whole
    bin/app
    contains "$(gprofx -Csquare)" "shape.c:9: (square"
    for section in "${LINE_SECTIONS[@]}"; do
        cp whole bin/libshape.so
        offset=$(objdump -h whole | awk -v name="$section" '$2 == name { print $6 }')
        # The stream starts after a header of 24 bytes.
        printf XXXX | dd of=bin/libshape.so bs=1 seek=$((0x$offset + 24)) conv=notrunc status=none
        gprofx -Csquare >counts 2>report.err
        warned "libshape.so: its section $section cannot be read (cannot decompress data)"
        grep -E '^<unknown>:0: \(square@libshape.so:.*\) 10 executions$' counts
    done
}

@test "an unreadable source is not called lost, and a stripped library is not told to use -g" {
    cp "$INPUTS/shape.c" .
    gcc -g -pg -fPIC -shared shape.c -o bin/libshape.so
    gcc -O2 -g "$INPUTS/inlined_loop.c" -o inlining -Wl,--no-as-needed "${GMONX[@]}"
    GMONX_OUT=with ./inlining
    bin/app burn
    rm shape.c
    ln -s shape.c shape.c
    contains "$(gprofx -Asquare 2>&1)" "shape.c: cannot read this source file: Too many levels"
    strip bin/libshape.so
    gprofx --view=line with gmon.out >lines 2>report.err
    warned "libshape.so: its samples have no source lines; they need its file or its debug file"
}

@test "the line view names a library that was built without -g, also where others have lines" {
    gcc -O2 -g "$INPUTS/inlined_loop.c" -o inlining -Wl,--no-as-needed "${GMONX[@]}"
    build_library bin/libshape.so -g0
    GMONX_OUT=with ./inlining
    GMONX_OUT=without bin/app burn
    gprofx --view=line with without >lines 2>report.err
    contains "$(<lines)" inlined_loop.c:
    equal "$(<report.err)" \
        "gprofx: warning: $PWD/bin/libshape.so: its samples have no source lines; compile it with -g"
}
