#!/usr/bin/env bats
# What may stand in the executable's place, and whether a classic profile is that executable's.

load ../../lib/common
load ../../lib/inputs

# pe_program EMULATION AS-FLAG PREFIX: `work` and `main` of 64 bytes each, at the start of .text.
# Another function follows, since gprof 2.44 gives no time to the last.
pe_program() {
    printf '.text\n.file 1 "work.c"\n.loc 1 7\n.globl %swork\n%swork: nop\n.fill 63,1,0x90
        .loc 1 20\n.globl %smain\n%smain: nop\n.fill 63,1,0x90\n.globl last\nlast: nop\n' "$3"{,,,} |
        as "$2" -o app.o
    ld -m "$1" -e "$3main" app.o -o app.exe
    work=$(address app.exe "$3work")
}

# libtool_program: bin/app as libtool builds it, with a library that is not installed.
libtool_program() {
    local source
    for source in app shape; do
        libtool --quiet --tag=CC --mode=compile gcc -pg -c "$INPUTS/$source.c" -o "$source.lo"
    done
    libtool --quiet --tag=CC --mode=link gcc -pg -rpath /nowhere shape.lo -o libshape.la
    libtool --quiet --tag=CC --mode=link gcc -pg app.lo libshape.la -o app "$@"
}

# older_glibc OUTPUT SOURCE FLAG...: starts the histogram at _start, as glibc did before 2.26.
older_glibc() {
    echo 'void __monstartup(void *, void *), _mcleanup(void); extern char _start[], etext[];
        __attribute__((constructor)) static void begin(void) { __monstartup(_start, etext); }
        __attribute__((destructor)) static void end(void) { _mcleanup(); }' | gcc -x c -c - -o start.o
    gcc -pg -c "${@:2}" -o program.o
    gcc program.o start.o "${@:3}" -o "$1"
}

small_program() {
    echo 'void work(void) {} int main(void) { work(); }' >small.c
    echo 'void other(void) { __asm__(".fill 4000, 1, 0x90"); } int main(void) { other(); }' >large.c
}

@test "a MinGW executable's profile is read as GNU gprof reads it, at 32 and 64 bits" {
    local target emulation flag prefix
    for target in i386pe:--32:_:4 i386pep:--64::8; do
        IFS=: read -r emulation flag prefix POINTER <<<"$target"
        pe_program "$emulation" "$flag" "$prefix"
        {
            pointers "$work" $((work + 128)) && number 4 $((2 * POINTER + 24 + 64)) 0x51879 100 0 0 0
            number 2 0 50 0{,,,,,,,,,,,,,,} 20 0{,,,,,,,,,,,,,} && pointers $((work + 72)) $((work + 8)) 7
        } >gmon.out
        report app.exe gmon.out
        quiet
        arc main work 7
        holds 'fn("work").self_seconds == 0.5 and fn("main").self_seconds == 0.2'
        diff <(gprof -b -p app.exe) <(gprofx --compat -b -p app.exe)
        gprofx --format=profile --output=saved app.exe gmon.out
        rm app.exe
        report saved
        arc main work 7
    done
}

@test "a MinGW executable has source lines, and refuses another's profile" {
    printf '%s\n' '__attribute__((no_instrument_function)) void mcount(void) {}' \
        'static int square(int side) { return side * side; }' \
        'int area(int side) { return square(side); }' >shape.c
    clang --target=x86_64-w64-mingw32 -gdwarf-4 -pg -c shape.c
    ld -m i386pep -e area shape.o -o app.exe
    local area square after_hook
    area=$(address app.exe area) square=$(address app.exe square)
    after_hook=0x$(objdump -d --disassemble=square app.exe | awk -F '[ :]+' 'called { print $2; exit } /call/ { called = 1 }')
    histogram() {
        pointers $((square & ~3)) $(((square & ~3) + 8)) && number 4 44 0x51879 100 0 0 0 && number 2 0 9
    }
    { histogram && pointers $((area + 8)) "$after_hook" 3; } >own
    { histogram && pointers $((area + 8)) $((after_hook + 1)) 3; } >foreign
    contains "$(gprofx -Csquare app.exe own)" "shape.c:2: (square:$(printf %#x "$square")) 3 executions"
    contains "$(gprofx -b -l -p app.exe own)" "square (shape.c:2 @"
    refused "foreign: this profile cannot belong" app.exe foreign
}

@test "libtool's wrapper stands for the program that it runs" {
    libtool_program "${GMONX[@]}"
    ./app
    report ./app gmon.out
    quiet
    arc step area 10

    gprofx --format=profile --output=saved gmon.out
    cp app other
    refused ".libs/other: No such file or directory; other is libtool's wrapper of it" other saved
    rm -r .libs
    report ./app saved
    arc step area 10
}

@test "libtool's wrapper serves for a classic profile, and a relinked program comes first" {
    libtool_program
    ./app
    report ./app gmon.out
    arc work step 10
    mv .libs/app .libs/lt-app
    cp /bin/true .libs/app
    report ./app gmon.out
    arc work step 10
}

@test "a file of another format is refused by that format's name" {
    small_program
    gcc -pg small.c -o app
    ./app
    clang --target=x86_64-apple-darwin -c small.c -o macho
    clang --target=wasm32 -c small.c -o wasm
    clang -emit-llvm -c small.c -o bitcode
    ar rc archive app
    gzip -c gmon.out >gzipped
    printf '#!/bin/sh\nexec ./app\n' >script
    printf 'MZ%100s' '' >dos
    { head -c 16 app && number 2 4 && tail -c +19 app; } >core
    refused "macho: not in executable format, nor a profile: it is a Mach-O file" macho gmon.out
    refused "it is a WebAssembly module" wasm gmon.out
    refused "it is LLVM bitcode" bitcode gmon.out
    refused "it is an ar archive" archive gmon.out
    refused "it is a script" script gmon.out
    refused "it is text" small.c gmon.out
    refused "it begins like a Windows or DOS executable" dos gmon.out
    refused "it is a core dump" core gmon.out
    refused "gzipped: does not appear to be in gmon.out format: it is compressed with gzip" app gzipped
    refused "it is compressed with gzip" gzipped
}

@test "a classic profile is refused for every other program, with or without -pg, stripped or not" {
    small_program
    gcc -pg small.c -o now
    older_glibc older small.c
    gcc -pg large.c -o large_now
    older_glibc large_older large.c
    gcc small.c -o plain
    gcc large.c -o large_plain
    gcc -x c - -o empty <<<'int main(void) {}'
    gcc -pg -no-pie small.c -o fixed
    gcc -static large.c -o static
    local writer reader writers=(now older large_now large_older fixed)
    for reader in "${writers[@]}" plain large_plain empty static; do
        strip "$reader" -o "$reader.stripped"
    done
    for writer in "${writers[@]}"; do
        "./$writer"
        for reader in {now,older,large_now,large_older,fixed,plain,large_plain,empty,static}{,.stripped}; do
            echo "$writer's profile for $reader"
            if [[ ${reader%.*} == "$writer" ]]; then
                gprofx -b "$reader" gmon.out >/dev/null 2>report.err
                run -1 grep belong report.err
            else
                refused "gmon.out: this profile cannot belong to the executable $reader" "$reader" gmon.out
            fi
        done
    done
}

@test "a profile without arcs is refused for another program too" {
    small_program
    gcc -c small.c
    gcc -pg small.o -o timed
    gcc large.c -o plain
    gcc -pg large.c -o counted
    ./timed
    report timed gmon.out
    run -1 grep belong report.err
    refused "was not linked with -pg" plain gmon.out
    refused "it was made for code of another size" counted gmon.out
}

@test "a program that profiles a range of its own, and a sum for a stripped one, are accepted" {
    echo 'void monstartup(void *, void *), _mcleanup(void); void work(void) {} void both(void) { work(); }
        int main(void) { monstartup(work, main); both(); _mcleanup(); }' | gcc -pg -x c -c - -o part.o
    gcc part.o -o part
    ./part
    report part gmon.out
    run -1 grep belong report.err
    arc both work 1

    small_program
    gcc -pg small.c -o app
    ./app
    gprof -s app gmon.out
    strip app
    report app gmon.sum
    run -1 grep belong report.err
}

@test "counts in any other writer's file, for a program without -pg, get a warning" {
    small_program
    gcc large.c -o plain
    local other
    other=$(address plain other)
    { classic_header && classic_histogram $((other + 8 & ~1)) 100 1 && classic_arc "$other" $((other + 9)) 163000000; } >gmon.out
    report plain gmon.out
    warned "it counts calls, and that program was not compiled with -pg"
}
