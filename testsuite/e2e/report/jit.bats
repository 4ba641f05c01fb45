#!/usr/bin/env bats
# Names for generated code, from the perf map that its compiler writes.
# shellcheck disable=SC2016 # scripts for other shells

load ../../lib/common
load ../../lib/inputs

setup_file() {
    gcc -D_GNU_SOURCE -O2 -pg -I"$ROOT" "$PROGRAMS/jit/compiler.c" -o "$BATS_FILE_TMPDIR/jit" "${GMONX[@]}"
}

setup() {
    cd "$BATS_TEST_TMPDIR" && cp "$BATS_FILE_TMPDIR/jit" . && touch pids
}

teardown() {
    remove_maps
}

remove_maps() {
    sed 's|.*|/tmp/perf-&.map|' pids | xargs -r rm -f
}

last_map() {
    echo "/tmp/perf-$(tail -n 1 pids).map"
}

# with_pid COMMAND...: leaves its process ID in ./pids.
with_pid() {
    gprofx record -o out -- sh -c 'echo $$ >>pids; exec "$@"' sh "$@"
}

# Each name in ./spent has the time that the program measured for it.
times_match() {
    local name
    while read -r name; do
        holds "fn(\"${name:-<[anonymous]>}\").self_seconds | near($(awk -v name="$name" \
            'substr($0, index($0, " ") + 1) == name { sum += $1 } END { print sum }' spent); 0.25)"
    done < <(cut -d ' ' -f 2- spent | sort -u)
}

# map_is_refused REASON
map_is_refused() {
    report
    warned "$1"
    holds '[fns("first")] == [] and fn("<[anonymous]>").self_seconds > 0.1'
}

@test "the profile carries the names, whole, and code without one is one row" {
    ./jit '0=int first(int)' '1=JS:*second node_modules/@scope/a.js:1:2' 2= 3= >spent
    remove_maps
    report
    quiet
    times_match
}

@test "processes that use one address for different code stay apart, and one name is one row" {
    GMONX_OUT=one ./jit 0=first 1=shared >spent
    GMONX_OUT=two ./jit 0=second 2=shared >>spent
    report one two
    quiet
    times_match
    gprofx --format=profile --output=both one two
    remove_maps
    report both
    quiet
    times_match
}

@test "a killed run's map is found, and record carries each process's own" {
    ./jit 0=first kill >spent || :
    report
    times_match

    gprofx record -o out -- sh -c './jit 0=first kill; ./jit 0=second kill' >spent || :
    remove_maps
    report out
    times_match
}

@test "a map is not used if it is old, new, open to all, or no plain file" {
    ./jit 0=first kill || :
    local map
    map=$(last_map)
    cp -p "$map" whole
    touch -d yesterday "$map"
    map_is_refused "$map: it is older than the process"
    touch -d tomorrow "$map"
    map_is_refused "it was written after the process was last seen"
    touch -r whole "$map"
    chmod o+w "$map"
    map_is_refused "anyone may write to it"
    ln -sf "$PWD/whole" "$map"
    map_is_refused "it is a symbolic link"
    rm "$map"
    mkfifo "$map"
    map_is_refused "it is no regular file"
}

@test "another user's map is used by neither the runtime nor the reporter" {
    ((EUID == 0)) || skip "needs root, to give a file away"
    sh -c 'echo "200000000 100 first" >/tmp/perf-$$.map; chown nobody /tmp/perf-$$.map; exec ./jit 0='
    map_is_refused "it belongs to another user"
}

@test "a map reads the same with 0x, CRLF, a byte-order mark or no last newline" {
    local text
    for text in $'\357\273\2770x0000000200000000 0x00000100 first\r\n\r\n' '200000000  100	first'; do
        ./jit 0= "print:$text" >/dev/null
        remove_maps
        report
        quiet
        holds 'fn("first").self_seconds > 0.1'
    done
    ./jit 0=first $'print:not a line\n12 zz name\nffffffffffffffff 2 far\n' kill || :
    report
    warned "skipped 3 lines not of the form"
}

@test "where code replaced other code, the last name holds and a warning says so" {
    ./jit 0=first 0=second 1=again 1=again
    report
    warned "gives several names to"
    holds '[fns("first")] == [] and fn("second").self_seconds > 0.2 and fn("again").self_seconds > 0.2'
}

@test "past the limit on addresses, calls are still counted" {
    ./jit many
    report
    calls counted 300000
    # Samples take a few of the 262,144 addresses.
    holds 'arc("callers"; "counted").calls | . > 255000 and . <= 262144'
    holds 'arc("callers"; "counted").calls + arc("<[anonymous]>"; "counted").calls == 300000'
}

@test "node's functions are named" {
    echo 'function fib(n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }
        while (process.cpuUsage().user < 500000) fib(28);' >hot.js
    with_pid node --perf-basic-prof hot.js
    remove_maps
    report out
    holds '[.functions[] | select(.name | test("fib .*hot.js:1")).self_seconds] | add > 0.2'
}

@test "the JVM's methods are named" {
    with_pid java -XX:+UnlockDiagnosticVMOptions -XX:+DumpPerfMapAtExit "$PROGRAMS/jit/Hot.java"
    remove_maps
    report out
    holds 'fn("int Hot.fib(int)").self_seconds > 0.05'
}
