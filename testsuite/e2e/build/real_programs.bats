#!/usr/bin/env bats
# Duktape and nlohmann-json, as the benchmark builds them, against uftrace's trace of every call.

load ../../lib/common
load helpers

# The -pg objects are compiled once, and linked both with glibc's runtime, which uftrace displaces,
# and with ours. -Og compiles four times as fast as -O2.
setup_file() {
    export BENCH=$BATS_FILE_TMPDIR
    project_make -j2 BENCH="$BENCH" BENCH_OPTIMIZE=-Og "$BENCH"/{glibc,gmonx}/{duktape,json}-{whole,split}
}

# same_counts_as_uftrace PROGRAM FUNCTIONS: the program calls at least this many functions.
same_counts_as_uftrace() {
    uftrace record --no-libcall --no-event --no-pager -d trace "$BENCH/glibc/$1" 1
    # Of gcc's two names for one function, uftrace may take the alias.
    uftrace report --no-pager --demangle=no -f call -d trace | sed 's/\.localalias$//' |
        awk 'NR > 2 { calls[$2] += $1 } END { for (name in calls) print name, calls[name] }' |
        sort >theirs.txt
    (($(wc -l <theirs.txt) >= $2))

    "$BENCH/gmonx/$1" 1
    report --no-demangle "$BENCH/gmonx/$1" gmon.out
    query '[.functions[] | select(.calls > 0)] | group_by(.name)[]
           | "\(.[0].name) \(map(.calls) | add)"' | sort >ours.txt
    diff theirs.txt ours.txt
}

@test "Duktape as one executable has uftrace's count for every function" {
    same_counts_as_uftrace duktape-whole 300
}

@test "Duktape with a library and a plugin has uftrace's count for every function" {
    same_counts_as_uftrace duktape-split 300
    calls native_checksum@duktape-split.plugin.so 1023
    calls duk_char_code_at@libduktape-split.so 5115
}

@test "a JSON job as one executable has uftrace's count for every function" {
    same_counts_as_uftrace json-whole 100
}

@test "a JSON job with a library and a plugin has uftrace's count for every function" {
    same_counts_as_uftrace json-split 100
    arc main plugin_entry@json-split.plugin.so 500
}

# all_arcs PROGRAM: from each function to each other, by name and image.
all_arcs() {
    "$1" 3 >/dev/null
    report --no-demangle "$1" gmon.out
    # shellcheck disable=SC2016
    query '.images as $images
           | (.functions | map({key: "\(.id)", value: "\(.name)@\($images[.image].path)"})
              | from_entries) as $names
           | .arcs[] | select(.calls > 0)
           | "\($names["\(.caller)"]) \($names["\(.callee)"]) \(.calls)"' | sort
}

@test "with GMONX_REWRITE, all four have exactly the table's arcs" {
    for program in "$BENCH"/gmonx/{duktape,json}-{whole,split}; do
        all_arcs "$program" >table.txt
        (($(wc -l <table.txt) > 100))
        GMONX_REWRITE=1 GMONX_HZ=5000 all_arcs "$program" >thunks.txt
        diff table.txt thunks.txt
        GMONX_REWRITE=1 GMONX_HZ=5000 strace -e trace=mprotect -e signal=none -o calls.txt "$program" 3
        grep -q 'PROT_WRITE|PROT_EXEC) = 0' calls.txt
    done
}
