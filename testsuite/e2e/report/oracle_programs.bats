#!/usr/bin/env bats
# --compat against GNU gprof, on profiles that glibc's runtime wrote for real programs.

load ../../lib/common
load ../../lib/gprof

general_options() {
    printf '%s\n' '' -z -T '-T -p' '-T -z' -C '-C -z' -A '-A -z -t0' '-A -x -m 500' \
        '-A -t2 -p -C' -r -i '-i -p' '-c -z' -a '-D -z' -L --inline-file-names --no-demangle \
        '-w 30' '-w 0' '-w 200' '-P -Q' -P -Q -B '-p -P' -pnosuch '-pmcount -z'
}

# GNU gprof stops with an internal error under -l on most Fortran and optimised C++.
line_options() {
    printf '%s\n' -l '-l -z -L' '-l -T' '-l -C -z' '-l -A' '-l -A -x' '-l -r' '-l -c' '-l -a'
}

@test "C from gcc: every report" {
    profiled app gcc -g "$ORACLE"/*.c
    { general_options && line_options; } | each_same_as_gprof app app.gmon
}

@test "optimised C, with clones and inlined code, from gcc and clang" {
    profiled gcc_app gcc -g -O2 "$ORACLE"/*.c
    profiled clang_app clang -g -O2 -no-pie "$ORACLE"/*.c
    { general_options && line_options; } | each_same_as_gprof gcc_app gcc_app.gmon
    printf '%s\n' -z '-l -z' '-A -c -q' | each_same_as_gprof clang_app clang_app.gmon
}

@test "a static program, whose profile holds libc and the profiler itself" {
    profiled app gcc -O2 -static "$ORACLE"/*.c
    printf '%s\n' '' -z '-c -z' -r '-C -z' -p_mcount '-D -a' | each_same_as_gprof app app.gmon
}

@test "C++, with each demangling style" {
    profiled app g++ -g "$ORACLE/shapes.cc"
    printf '%s\n' '' -z -T -C -A -r -l '-c -w 300' --no-demangle --demangle \
        --demangle={auto,gnu-v3,java,gnat,dlang,rust,none} -p_ZN8geometry5scaleEi \
        '-pgeometry::scale(int)' | each_same_as_gprof app app.gmon
    profiled fast g++ -g -O2 "$ORACLE/shapes.cc"
    printf '%s\n' '' -z '-C -z' | each_same_as_gprof fast fast.gmon
}

@test "Fortran" {
    profiled app gfortran -g -O1 "$ORACLE/heat.f90"
    general_options | each_same_as_gprof app app.gmon
}

@test "symspecs select and exclude the same in every report" {
    profiled app gcc -g "$ORACLE"/*.c
    each_same_as_gprof app app.gmon <<'END'
-pis_even
-Pis_even
-Pscramble -q
-pmixer.c
-pparity.c:helper
-p:helper
-pparity.c:10
-p10
-pstir/helper
-pstir -Pstir
-l -pparity.c:12
-l -qis_even
-qis_even
-Qis_even
-qone_round -Qstir
-Ais_even
-Jis_even
-Cmixer.c
-Zmixer.c
-e one_round
-E one_round
-f is_odd
-F is_odd
-n is_even
-N is_even
-n one_round -N stir
-k is_odd/is_even
-k /helper
-k one_round/
-k one_round/stir -k is_even/helper
-k one_round/stir -k one_round/helper
-k parity.c/parity.c
-k stir
-qone_round/stir
-qone_round/nosuch
-Qone_round/stir
END
}

@test "several profiles, an external symbol table, a sum and -y" {
    profiled app gcc -g "$ORACLE"/*.c
    ./app
    nm -n --defined-only app >symbols
    printf '%s\n' '' -i '-S symbols' '-S symbols -a -z -l' '-s -p' |
        each_same_as_gprof app app.gmon gmon.out
    same_as_gprof app gmon.sum

    gprof -A -y app && mkdir expected && mv ./*-ann expected
    gprofx --compat -A -y app && mkdir actual && mv ./*-ann actual
    diff -r expected actual
}

@test "what GNU gprof refuses is refused, with its status" {
    profiled app gcc "$ORACLE"/*.c
    printf '%s\n' '-r -R map' '-O prof' '-O x' '--demangle=x' '-R nosuch' '-S nosuch' |
        each_same_as_gprof app app.gmon
    same_as_gprof app nosuch
    same_as_gprof nosuch app.gmon
    strip app
    same_as_gprof app app.gmon
    contains "$(gprofx -b app app.gmon)" "<app"
}
