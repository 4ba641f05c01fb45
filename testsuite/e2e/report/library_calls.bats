#!/usr/bin/env bats
# record --library-calls, and how reports show its counts.

load ../../lib/imports

unset GMONX_LIBRARY_CALLS

# same_counts_as_uftrace LEAST PROGRAM ARGUMENT...: for each function in the program's PLT, which is
# what uftrace sees, and of which at least LEAST are called. Functions are matched by address, since
# libc has several names for many.
same_counts_as_uftrace() {
    local program path
    program=$(realpath "$2")

    # Each tool adds variables of its own, and a program's calls follow their number.
    compile bare.so -fPIC -shared "$IMPORTS/bare_environment.c"
    export BARE_PROGRAM=$program
    LD_PRELOAD=$PWD/bare.so uftrace record --force --no-event --no-pager -d trace "$program" "${@:3}" >theirs.out
    LD_PRELOAD=$PWD/bare.so gprofx record --library-calls -o profiles -- "$program" "${@:3}" >ours.out
    cmp theirs.out ours.out
    report profiles
    nothing_is_lost

    query '.images[] | select(.kind == "library").path' | grep -v 'libgmonx\|bare.so' | while read -r path; do
        nm -D --defined-only "$path" | awk -v path="$path" '{ sub(/^0+/, "", $1); sub(/@@/, "@", $3)
            print $3, path ":0x" $1 }'
    done >defined.txt
    readelf -rW "$program" | awk 'NR == FNR { if (!($1 in at)) at[$1] = $2; next }
        /JUMP_SLOT/ && $5 in at { place = at[$5]; sub(/@.*/, "", $5); print $5, place, $4 !~ /^0+$/ }' defined.txt - >plt.txt

    uftrace report --no-pager --demangle=no -f call -d trace |
        awk 'NR == FNR { at[$1] = $2; next } $2 in at { calls[at[$2]] += $1 }
             END { for (place in calls) print place, calls[place] }' plt.txt - | sort >theirs.txt

    # A program at a fixed address lends some of its stubs to the libraries, as malloc's address.
    # shellcheck disable=SC2016
    query '. as $r | (.functions | INDEX(.id)) as $by_id | .arcs[] | select(.calls > 0)
        | $by_id["\(.caller)"] as $from | $by_id["\(.callee)"] as $to
        | "\($r.images[$to.image].path):\($to.address) \(.calls) \($r.images[$from.image].kind)"' |
        awk 'NR == FNR { lent[$2] += $3; next } $1 in lent && (lent[$1] || $3 == "executable") { calls[$1] += $2 }
             END { for (place in calls) print place, calls[place] }' plt.txt - | sort >ours.txt
    (($(wc -l <theirs.txt) >= $1))
    diff theirs.txt ours.txt
}

@test "Debian's sqlite3 has uftrace's count for every library function" {
    same_counts_as_uftrace 30 /usr/bin/sqlite3 -init /dev/null :memory: \
        'create table t as select value n, hex(value * 7) h from generate_series(1, 2000)' \
        '.mode json' 'select * from t order by h' '.dump'
    calls sqlite3_step "$(uftrace report --no-pager -f call -d trace | awk '$2 == "sqlite3_step" { print $1 }')"
}

@test "so has Debian's python3" {
    same_counts_as_uftrace 50 /usr/bin/python3 -P -S -s -B -c '
import math, zlib
words = sorted(str(n * 7919 % 10007) for n in range(5000))
print(sum(math.sin(int(word)) for word in words), zlib.crc32(zlib.compress(" ".join(words).encode())))'
}

@test "a function that is only partly counted is marked in every report, and after saving" {
    service libservice.so
    client -pg
    gprofx record --library-calls -o profiles -- ./client long_calls
    gprofx --format=profile profiles >saved
    rm libservice.so
    for input in profiles saved; do
        report "$input"
        calls calls_inside 3
        holds 'fn("calls_inside").calls_partial and (fn("long_calls").calls_partial | not)'
        holds 'any(.notes[]; test("marked \\[partial\\]"))'
    done

    run -0 gprofx -b saved
    contains "$output" ' calls_inside@libservice.so [partial]'
    contains "$output" 'Note: a count marked [partial] or >='
    [[ $output != *'long_calls [partial]'* ]]
    for view in tree callers image; do
        gprofx --view="$view" saved | grep -E " >=3 .*libservice.so"
        gprofx --view="$view" --format=json saved >report.json
        holds "any(.. | objects; .calls == 3 and .calls_partial)"
    done

    gprofx record -o uncounted -- true
    gprofx diff uncounted saved >diff.txt
    grep -E ' calls_inside@libservice.so \[partial\]$' diff.txt
    grep -E ' long_calls$' diff.txt

    gprofx --format=dot saved >graph.dot
    grep -E 'label="calls_inside.*n>=3 calls"' graph.dot
    grep -E 'label="long_calls.*n1 call"' graph.dot
    gprofx --format=callgrind saved >callgrind
    gprofx --format=pprof saved | gunzip >pprof
    for export in callgrind pprof; do
        equal "$(grep -aoE '(calls_inside|long_calls)[^ ]* \[partial\]' $export | cut -c -12)" calls_inside
    done
}

@test "an IFUNC has the time of its counted calls, and after saving" {
    service libservice.so
    client -fno-builtin
    GMONX_HZ=1000 gprofx record --library-calls -o profiles -- ./client long_strings
    gprofx --format=profile profiles >saved
    mkdir empty
    for input in profiles '--sysroot=empty saved'; do
        read -ra input <<<"$input"
        report "${input[@]}"
        holds '[fn("strlen", "memcpy", "memmove") | .calls > 0 and .self_seconds > 0.03] == [true, true, true]'
        holds '([fn("strlen", "memcpy", "memmove").self_seconds] | add) > 0.9 * fn("long_strings").total_seconds'
    done
}

@test "without the option, no function is marked" {
    service libservice.so -pg
    client -pg
    gprofx record -o profiles -- ./client threads
    report profiles
    holds 'all(.functions[]; .calls_partial == false) and all(.notes[]; test("partial") | not)'
}

@test "the MPI view shows each site's calls" {
    CC=mpicc.openmpi compile ranks -g "$IMPORTS/ranks.c"
    OMPI_MCA_oob_tcp_if_include=lo OMPI_MCA_btl=self,vader mpirun.openmpi --allow-run-as-root \
        --oversubscribe --bind-to none -n 2 "$GPROFX" record --library-calls -o profiles -- ./ranks
    report --view=mpi profiles
    equal "$(query '[.sites[] | select(.call | test("Send|Recv|Barrier")) | "\(.caller) \(.call) \(.calls)"]
        | sort | join(", ")')" 'exchange MPI_Recv 25, exchange MPI_Send 25, main MPI_Barrier 14'
    gprofx --view=mpi profiles | grep -E ' >=25 +MPI_Send +ranks.c:'
    holds 'all(.sites[] | select(.calls); .calls_partial)'
    gprofx --format=html profiles | grep -qE '"call": ?"MPI_Send", ?"partial": ?true'
}
